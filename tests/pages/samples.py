"""One page of each kind, made by the kpnc that $KPNC names. Each is made when a test first wants it."""
import functools
import math
import os
import subprocess
import tempfile
from pathlib import Path

KPNC = os.path.abspath(os.environ["KPNC"])
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
MARKUP = "</script><img src=x onerror=alert(1)> & 'caf\u00e9' \U0001F642"


def blur_chain(stages: int) -> str:
    """Each stage has a 3x3 window, and so nine channels."""
    text = "function y = chain(s0)\n[h, w] = size(s0);\n"
    for stage in range(1, stages + 1):
        window = " + ".join(f"s{stage - 1}(i{down},j{right})" for down in ("-1", "", "+1") for right in ("-1", "", "+1"))
        text += f"s{stage} = zeros(h, w, 'int16');\nfor j = 2:w-1, for i = 2:h-1\n  s{stage}(i,j) = {window};\nend, end\n"
    return text + f"y = s{stages};\nend\n"


FILES = {
    "chain.m": blur_chain(12),
    "noise.csv": ",".join(f"{math.sin(n * n):.4f}" for n in range(128)),
    "it's <b>.c": f"void mix(int n, const int x[n], int y[n]) {{\n  for (int i = 2; i < n; i++)\n"
                  f"    /* {MARKUP} */ y[i] = x[i] + x[i - 2];\n}}\n",
    "tally.m": "function counts = tally(img)\ncounts = zeros(1, 256);\nfor k = 1:numel(img)\n"
               "  counts = bump(counts, img(k));\nend\nend\n",
    "bump.m": "function counts = bump(counts, level)\nat = double(level) + 1;\ncounts(at) = counts(at) + 1;\nend\n",
    "smooth.m": "function y = smooth(x)\nscaled = 2 * x;\ny = leak(scaled);\nend\n",
    "leak.m": "function y = leak(x)\ny = zeros(size(x));\ntotal = 0;\nfor n = 1:numel(x)\n"
              "  total = 0.3 * total + x(n);\n  y(n) = total;\nend\nend\n",
    "gain.m": "function y = gain(x, offset)\ny = x + offset;\nend\n",
}
for file_name, content in FILES.items():
    (FOLDER / file_name).write_text(content, encoding="utf-8")


def example(name: str, options: str = "") -> list[str]:
    return [str(EXAMPLES / name), *options.split()]


QR = example("givens_qr.m", "--arg x=double[K,N]")
GAIN = "gain.m --arg x=int8[1,16] --arg offset=int8 --device xc7".split()
ANALYSES = {
    "sobel": example("sobel.m", "--arg img=uint8[H,W]"),
    "qr": QR,
    "network file": ["renamed.kpn", "--param", "N=8"],
    "chain": ["chain.m", "--arg", "s0=int16[20,30]"],
    "markup": ["it's <b>.c"],
    "regions": ["tally.m", "--arg", "img=uint8[H,W]"],
    "helper": ["smooth.m", "--arg", "x=double[1,32]", "--device", "ecp5", "--ranks", "2"],
    "deadline": example("wave_filter.m", "--arg b=double[22,23] --arg c=double[22,23] --delay add=2,mul=1 --deadline 1100"),
    "operators": example("sobel.m", "--arg img=uint8[48,64] --operators dsp --latency mul=3"),
    "rate": example("sobel.m", "--arg img=uint8[48,64] --device ecp5 --rate img=2"),
    "budget": example("product.m", "--arg a=int16[8,8] --arg b=int16[8,8] --device ecp5 --budget dsp=4"),
    "ranks": example("jacobi_3d.c", "--param n=16 --param sweeps=2 --ranks 4"),
}
# For each page, the command and the file that it writes.
PAGES = {name: (["analyze", *words, "--format", "html", "-o", f"{name}.html"], f"{name}.html")
         for name, words in ANALYSES.items()}
PAGES["synth"] = (["synth", *GAIN, "--register", "offset", "-o", "synth"], "synth/report.html")
PAGES["fix"] = (["fix", *example("band_pass.m", "--input x=noise.csv --snr 40 -o types.json --page fix.html")], "fix.html")


def kpnc(words: list[str]) -> str:
    done = subprocess.run([KPNC, *words], cwd=FOLDER, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


@functools.cache
def page(name: str) -> Path:
    if name == "network file":
        # One edge gets a name that is no identifier, and another the name of a node.
        xml = kpnc(["analyze", *QR, "--format", "sadg"])
        xml = xml.replace('name="c0"', 'name="top row #1"').replace('name="c1"', 'name="x_in"')
        (FOLDER / "renamed.kpn").write_text(xml)
    words, written = PAGES[name]
    kpnc(words)
    return FOLDER / written
