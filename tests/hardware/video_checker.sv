// Sends whole and broken frames through kpnc_video_in, and checks its pixels and the marks of kpnc_video_out.
// The first frames are whole and run at full speed. In the others each side stalls at random, and the sizes change
// while a frame's first pixel waits.
module video_checker (
    input logic clk
);
  localparam int BITS = 3;
  localparam int FAST_FRAMES = 20;
  localparam int FRAMES = 3000;
  localparam int RESET_FRAME = FRAMES / 2;  // A reset comes in the middle of it, and all starts again.

  typedef struct packed {
    logic user, last;
    logic [15:0] data;
  } pixel_t;
  typedef struct packed {logic [BITS-1:0] last_column, last_row;} size_t;

  pixel_t sent[$], expected[$], in, out;
  size_t sizes[FRAMES], size;
  int short_lines, long_lines, short_frames, long_frames, fast_pixels;

  function automatic logic one_in(int frame, int odds);
    return frame >= FAST_FRAMES && $urandom % odds == 0;
  endfunction

  // Any line may be short or long. The last of a frame may lack its tlast, and be cut off by the next tuser.
  function automatic void plan_frame(int frame);
    int width = int'(sizes[frame].last_column) + 1;
    int height = int'(sizes[frame].last_row) + 1;
    int lines = frame < FRAMES - 1 && one_in(frame, 3) ? 1 + $urandom % (height + 2) : height;
    logic is_cut = frame < FRAMES - 1 && one_in(frame, 3);

    if (lines < height) short_frames++;
    if (lines > height) long_frames++;
    for (int row = 0; row < height || row < lines; row++) begin
      int length = row >= lines ? 0 : one_in(frame, 3) ? 1 + $urandom % (width + 3) : width;

      if (length > 0 && length < width) short_lines++;
      if (length > width) long_lines++;
      for (int column = 0; column < width || column < length; column++) begin
        logic [15:0] data = column < length ? 16'(1 + $urandom % 65535) : '0;
        logic user = row == 0 && column == 0;

        if (column < length) sent.push_back({user, column == length - 1 && !(is_cut && row == lines - 1), data});
        if (row < height && column < width) expected.push_back({user, column == width - 1, data});
      end
    end
  endfunction

  initial begin
    for (int frame = 0; frame < FRAMES; frame++) begin
      sizes[frame] = frame == RESET_FRAME ? '1 : size_t'($urandom);
      plan_frame(frame);
      if (frame == FAST_FRAMES - 1) fast_pixels = expected.size();
    end
    $display("short lines %0d, long lines %0d", short_lines, long_lines);
    $display("short frames %0d, long frames %0d", short_frames, long_frames);
  end

  logic rst_n = 1'b0, was_reset = 1'b0, has_reset = 1'b0;
  logic in_valid, in_ready, out_valid, out_ready, moves, is_held, is_first;
  logic [15:0] held_data;
  int in_at, out_at, frame_at, in_rate, out_rate, idle;
  size_t stray_size;

  // The stream is joined in the middle of a frame, so its first pixels have no tuser.
  assign in = !in_valid ? pixel_t'(18'(idle * 77777)) : in_at < 0 ? {1'b0, in_at[0], 16'hffff} : sent[in_at];
  assign moves = out_valid && out_ready;
  assign is_first = out_at < expected.size() && expected[out_at].user;
  assign size = is_first && !moves ? stray_size : sizes[is_first ? frame_at : frame_at-1];

  kpnc_video_in #(16, BITS) video_in (
      .last_column(size.last_column), .last_row(size.last_row),
      .in_data(in.data), .in_user(in.user), .in_last(in.last), .out_data(out.data), .*);
  kpnc_video_out #(BITS) video_out (
      .last_column(size.last_column), .last_row(size.last_row), .user(out.user), .last(out.last), .*);

  always_ff @(posedge clk) begin
    rst_n <= 1'b1;
    was_reset <= !rst_n;
    stray_size <= size_t'($urandom);
    idle <= moves ? 0 : idle + 1;
    is_held <= out_valid && !out_ready;
    held_data <= out.data;
    if (!in_valid || in_ready) in_valid <= in_at + int'(in_valid) < sent.size() && $urandom % 8 < in_rate;
    out_ready <= $urandom % 8 < out_rate;
    if (out_at >= fast_pixels && $urandom % 64 == 0) begin
      in_rate  <= 1 + $urandom % 8;
      out_rate <= 1 + $urandom % 8;
    end
    if (in_valid && in_ready) in_at <= in_at + 1;
    if (moves) out_at <= out_at + 1;
    if (moves && is_first) frame_at <= frame_at + 1;
    if (!rst_n) begin
      {out_at, frame_at, idle, in_valid, is_held} <= '0;
      {in_at, in_rate, out_rate} <= {-32'd5, 32'd8, 32'd8};
    end else if (!has_reset && frame_at > RESET_FRAME && out.last) begin
      {rst_n, has_reset} <= 2'b01;
    end
  end

  always_ff @(posedge clk) begin
    if (was_reset && (in_ready || out_valid)) $fatal(1, "a stream moves in reset");
    if (rst_n) begin
      if (is_held && (!out_valid || out.data != held_data)) $fatal(1, "pixel %0d changes while it waits", out_at);
      if (moves && (out_at == expected.size() || out != expected[out_at])) $fatal(1, "pixel %0d is %h", out_at, out);
      if (out_at > 0 && out_at < fast_pixels && !moves) $fatal(1, "an idle cycle comes before pixel %0d", out_at);
      if (idle > 1000) begin
        if (out_at < expected.size() || in_at < sent.size()) $fatal(1, "it stalls at pixel %0d", out_at);
        $display("whole frames %0d", frame_at);
        $finish;
      end
    end
  end
endmodule
