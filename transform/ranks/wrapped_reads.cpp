#include "transform/ranks/wrapped_reads.hpp"

#include <algorithm>

#include "analysis/math/affine.hpp"
#include "model/program/access.hpp"
#include "transform/ranks/survey.hpp"
#include "transform/tile/rewrite/reshape.hpp"

namespace kpnc::ranks {
namespace {

constexpr size_t kMostPieces = 8;

// Whether the first piece's function, applied on the second piece's domain, lands far from what the second
// reads.
bool misses(const AffinePiece& first, const AffinePiece& second) {
  for (int at = 0; at < static_cast<int>(first.function.size()); ++at) {
    const isl::pw_aff gap = isl::pw_aff(first.function.at(at)).sub(isl::pw_aff(second.function.at(at)));
    if (range_of(gap.intersect_domain(second.domain)).farthest() > tile::kWidestBorder) return true;
  }
  return false;
}

// Whether every piece is far from some other. Clamped and mirrored subscripts have pieces too, but there the
// interior's function stays close to the border's.
bool wraps(const std::vector<AffinePiece>& pieces) {
  return pieces.size() <= kMostPieces && std::ranges::all_of(pieces, [&](const AffinePiece& first) {
           return std::ranges::any_of(pieces,
                                      [&](const AffinePiece& second) { return misses(first, second); });
         });
}

void split_read(Statement& statement, size_t slot, const std::vector<AffinePiece>& pieces, const Type& type) {
  ExprPtr value;
  for (const AffinePiece& piece : pieces) {
    Read read = statement.reads[slot];
    read.element = isl::pw_multi_aff(piece.function).intersect_domain(piece.domain);
    statement.reads.push_back(read);
    const ExprPtr operand = make_leaf(Op::Operand, type, statement.reads.size() - 1);
    value = value ? make_op(Op::Select, {add_test(statement, piece.domain), operand, value}) : operand;
  }
  rewrite_graph(statement, [&](const ExprPtr& node) {
    return node->op == Op::Operand && node->slot == slot ? value : node;
  });
}

}  // namespace

void split_wrapped_reads(Program& program) {
  for (Statement& statement : program.statements) {
    const size_t count = statement.reads.size();
    for (size_t slot = 0; slot < count; ++slot) {
      const Read& read = statement.reads[slot];
      const Type& type = program.kernel.arrays[read.array].type;
      if (read.keeps_old_value || read.element.n_piece() < 2 || type.kind == Kind::Opaque) continue;
      const isl::set firings = statement.domain.intersect_params(program.kernel.context);
      const std::vector<AffinePiece> pieces = affine_pieces(read.element.as_map().intersect_domain(firings));
      if (pieces.size() > 1 && wraps(pieces)) split_read(statement, slot, pieces, type);
    }
    if (statement.reads.size() > count) drop_unused_reads(statement);
  }
}

}  // namespace kpnc::ranks
