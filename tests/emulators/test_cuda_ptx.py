"""The PTX interpreter, at the edges that TensorFlow's kernels seldom reach."""

import math
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.cuda import AMPERE, TURING, lacked, machine

ALL = 0xFFFFFFFF


def kernel(body, before="", target="sm_75"):
    """`%data` points to the words, `%own` to this thread's, and `%r` is stored there at the end."""
    return f""".version 8.0 .target {target} .address_size 64
    {before}
    .visible .entry test(.param .u64 .ptr .global .align 1 words) {{
      .reg .b64 %data, %own, %r, %x<4>;
      .reg .pred %p, %q;
      ld.param.u64 %data, [words];
      mad.wide.u32 %own, %tid.x, 8, %data;
      mov.b64 %r, 0; // A comment with a }} in it.
      {body}
      st.global.u32 [%own], %r;
    }}"""


def single(value):
    return struct.unpack("I", struct.pack("f", value))[0]


def f32(value):
    return f"0f{single(value):08X}"


# The expected values follow from the definitions in NVIDIA's PTX manual.
INSTRUCTIONS = {
    "div.s32 %r, -7, 2;": -3,
    "rem.s32 %r, -7, 2;": -1,
    "div.s32 %r, -2147483648, -1;": 1 << 31,
    "min.s32 %r, -1, 1;": -1,
    "min.u32 %r, -1, 1;": 1,
    "mul.hi.s32 %r, -2, 3;": -1,
    "mul.hi.u32 %r, -2, 3;": 2,
    "mul.hi.u64 %r, -1, -1;": -2,
    "shr.s32 %r, -8, 99;": -1,
    "shr.u32 %r, -8, 1;": 0x7FFFFFFC,
    "shl.b32 %r, 1, 32;": 0,
    "shf.l.wrap.b32 %r, 0x80000001, 0x80000001, 33;": 3,
    "bfe.s32 %r, 0xF0, 4, 4;": -1,
    "bfe.u32 %r, -1, 28, 8;": 15,
    "bfi.b32 %r, 0xFF, 0x1001, 4, 4;": 0x10F1,
    "bfind.u32 %r, 0;": -1,
    "bfind.shiftamt.u32 %r, 8;": 28,
    "brev.b32 %r, 3;": 0xC0000000,
    "clz.b32 %r, 0;": 32,
    "prmt.b32 %r, 0x44332211, 0x88776655, 0xF740;": 0xFF885511,
    "lop3.b32 %r, 0xF0, 0xCC, 0xAA, 0x1A;": 0x1A,
    "add.cc.u32 %x0, -1, 1; addc.u32 %r, 5, 0;": 6,
    "sub.cc.u64 %x0, 0, 1; subc.u32 %r, 5, 0;": 4,
    "cvt.s32.s8 %r, 0x80;": -128,
    "cvt.sat.u8.s32 %r, 300;": 255,
    f"cvt.rzi.s32.f32 %r, {f32(1e20)};": 0x7FFFFFFF,
    f"cvt.rzi.s32.f32 %r, {f32(math.nan)};": 0,
    f"cvt.rni.s32.f32 %r, {f32(-2.5)};": -2,
    "cvt.rz.f32.u32 %r, 0xFFFFFFFF;": single(2**32 - 256),
    f"cvt.rn.f16.f32 %r, {f32(65520)};": 0x7C00,
    f"cvt.rz.f16.f32 %r, {f32(1e9)};": 0x7BFF,
    f"cvt.rn.f16.f32 %r, {f32(2**-24)};": 1,
    f"cvt.rn.ftz.f16.f32 %r, {f32(2**-24)};": 1,
    f"cvt.rn.bf16x2.f32 %r, {f32(1)}, {f32(-2)};": 0x3F80C000,
    f"add.rp.f32 %r, {f32(1)}, {f32(1e-30)};": single(1) + 1,
    f"mul.f32 %r, {f32(2**-126)}, {f32(0.5)};": 0x400000,
    f"mul.ftz.f32 %r, {f32(2**-126)}, {f32(0.5)};": 0,
    f"max.f32 %r, {f32(math.nan)}, {f32(2)};": single(2),
    f"copysign.f32 %r, {f32(-1)}, {f32(2)};": single(-2),
    "add.f16x2 %r, 0x3C004000, 0x3C003C00;": 0x40004200,
    f"setp.ne.f32 %p|%q, {f32(math.nan)}, {f32(1)}; @%p mov.b32 %r, 1; @%q mov.b32 %r, 2;": 2,
    "setp.eq.s32 %q, 0, 1; setp.lt.and.s32 %p, -1, 0, !%q; selp.b32 %r, 1, 2, %p;": 1,
    "max.s16x2 %r, 0x0001FFFF, 0xFFFF0002;": 0x00010002,
    "add.s16x2 %r, 0x0001FFFF, 0x00010001;": 0x00020000,
    f"min.f32 %r, {f32(3)}, {f32(2)}, {f32(1)};": single(1),
    "{ .reg .b16 low, high; mov.b32 {low, high}, 0x10002; mov.b32 %r, {high, low}; }": 0x20001,
}


@pytest.mark.parametrize(("body", "expected"), INSTRUCTIONS.items())
def test_an_instruction(cuda_driver, body, expected):
    """Signs, saturation, rounding and NaNs are as PTX defines them."""
    outcome = cuda_driver.run("launch", kernel(body), 1)

    assert (outcome.value["results"], lacked(outcome)) == ([expected & ALL], [])


TINY = 2**-130


@pytest.mark.parametrize(
    ("place", "add", "old", "value", "expected"),
    [
        ("%own", "atom.global.add.f32 _,", TINY, TINY, 0.0),
        ("%own", "atom.add.f32 _,", TINY, 2**-126, 2**-126),
        ("%own", "red.global.add.f32", 2**-126, -(2**-126 + TINY), -0.0),
        ("%x0", "atom.add.f32 _,", TINY, TINY, 2 * TINY),
        ("%x0", "red.add.f32", 2**-126, -(2**-126 + TINY), -TINY),
    ],
    ids=["global", "an input", "the result", "shared", "a shared result"],
)
def test_an_atomic_sum_flushes_subnormals_outside_shared_memory(
    cuda_driver, place, add, old, value, expected
):
    body = f""".shared .b32 word; cvta.shared.u64 %x0, word; st.f32 [{place}], {f32(old)};
      {add} [{place}], {f32(value)}; ld.f32 %r, [{place}];"""

    outcome = cuda_driver.run("launch", kernel(body), 1)

    assert (outcome.value["results"], lacked(outcome)) == ([single(expected)], [])


TOGETHER = {
    "shfl.sync.down.b32 %r, %tid.x, 3, 31, -1;": lambda t: t + 3 if t % 32 < 29 else t,
    "shfl.sync.up.b32 %r, %tid.x, 1, 0x1800, -1;": lambda t: t - 1 if t % 8 else t,
    "mov.b32 %r, %tid.x; shfl.sync.bfly.b32 %r, %r, 5, 31, -1;": lambda t: t ^ 5,
    "setp.lt.u32 %p, %tid.x, 35; vote.sync.ballot.b32 %r, %p, -1;": lambda t: 7 if t > 31 else ALL,
    "redux.sync.max.u32 %r, %tid.x, -1;": lambda t: t | 31,
    "setp.lt.u32 %p, %tid.x, 35; bar.red.popc.u32 %r, 0, %p;": lambda t: 35,
    """setp.lt.u32 %p, %laneid, 4; @!%p bra on;
    activemask.b32 %r; on:""": lambda t: 15 * (t % 32 < 4),
    """again: add.u32 %x0, %r, 1; setp.le.u32 %p, %x0, %tid.x; @!%p bra out;
    mov.b32 %r, %x0; bra again; out:""": lambda t: t,
    """and.b32 %x0, %tid.x, 1; setp.eq.u32 %p, %x0, 0; @%p bra even;
    shfl.sync.bfly.b32 %r, %tid.x, 1, 31, -1; bra out;
    even: shfl.sync.bfly.b32 %r, 99, 1, 31, -1; out:""": lambda t: 99 if t % 2 else t + 1,
    """rem.u32 %x0, %tid.x, 3; setp.lt.u32 %p, %tid.x, 60; list: .branchtargets one, two, one;
    @%p brx.idx %x0, list; bra out; one: add.u32 %r, %r, 1;
    two: add.u32 %r, %r, 4; out:""": lambda t: [5, 4, 5][t % 3] * (t < 60),
    """.shared .b32 sum; atom.shared.add.u32 _, [sum], %tid.x;
    bar.sync 0; ld.shared.u32 %r, [sum];""": lambda t: sum(range(64)),
    """.shared .b32 flag; setp.eq.u32 %p, %tid.x, 63; @%p st.shared.u32 [flag], 9;
    wait: ld.volatile.shared.u32 %r, [flag]; setp.eq.u32 %p, %r, 0; @%p bra wait;""": lambda t: 9,
}


@pytest.mark.parametrize("body", TOGETHER, ids=lambda body: " ".join(body.split())[:60])
def test_threads_work_together(cuda_driver, body):
    """Two warps exchange values through shuffles, votes, barriers and shared memory."""
    outcome = cuda_driver.run("launch", kernel(body), 64, 64)

    assert outcome.value["results"] == [TOGETHER[body](thread) for thread in range(64)]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("mad.wide.u32 %own, %ctaid.x, 8, %data; mov.b32 %r, %ctaid.x;", list(range(5000))),
        ("red.global.add.u32 [%data+8], 1;", [0, 5000 * 32] + [0] * 4998),
    ],
    ids=["independent blocks", "atomics"],
)
def test_a_large_grid_runs_each_block_once(cuda_driver, body, expected):
    """Independent blocks are spread over the host's cores."""
    ptx = kernel(f"mov.b64 %own, %data; {body}")

    outcome = cuda_driver.run("launch", ptx, 5000, 32, 0, 0, 1, 0, 5000)

    assert (outcome.value["results"], lacked(outcome)) == (expected, [])


def tile_elements(thread, tile, transposed):
    """The positions in shared memory of the two elements that a thread holds."""
    row, column = thread // 4, thread % 4 * 2
    if transposed:
        return [64 * tile + 8 * (column + step) + row for step in (0, 1)]
    return [64 * tile + 8 * row + column + step for step in (0, 1)]


ROWS_OF_TILES = """.shared .align 16 .b16 tiles[256]; .reg .b32 %row, %t<4>;
mad.lo.u32 %row, %tid.x, 16, tiles;"""


@pytest.mark.parametrize("transposed", ["", ".trans"])
def test_a_warp_loads_matrix_tiles(cuda_driver, transposed):
    """Each element of shared memory holds its position, and the third tile is returned."""
    numbered = "".join(
        f"mad.lo.u32 %t0, %tid.x, 8, {at}; st.shared.u16 [%row+{2 * at}], %t0;" for at in range(8)
    )
    load = f"ldmatrix.sync.aligned.m8n8.x4{transposed}.shared.b16 {{%t0, %t1, %t2, %t3}}, [%row];"

    ptx = kernel(f"{ROWS_OF_TILES} {numbered} {load} mov.b32 %r, %t2;")
    results = cuda_driver.run("launch", ptx, 32, 32).value["results"]

    expected = [tile_elements(thread, 2, transposed) for thread in range(32)]
    assert [[each & 0xFFFF, each >> 16] for each in results] == expected


@pytest.mark.parametrize("transposed", ["", ".trans"])
def test_a_warp_stores_matrix_tiles(cuda_driver, transposed):
    """Each thread stores its number twice in the second tile, and reads every second element."""
    ptx = kernel(f"""{ROWS_OF_TILES} mov.b32 %t0, 0; mul.lo.u32 %t1, %tid.x, 0x10001;
        stmatrix.sync.aligned.m8n8.x2{transposed}.shared.b16 [%row], {{%t0, %t1}};
        mad.lo.u32 %row, %tid.x, 4, tiles; ld.shared.u16 %r, [%row+128];""")

    results = cuda_driver.run("launch", ptx, 32, 32).value["results"]

    holders = {at: thread for thread in range(32) for at in tile_elements(thread, 1, transposed)}
    assert results == [holders[at] for at in range(64, 128, 2)]


TABLE = """.global .align 4 .u32 table[3] = {5, 7, 11};
.func (.param .b32 result) entry(.param .b32 index) {
  .reg .b64 %x<2>;
  ld.param.u32 %x0, [index]; mad.wide.u32 %x0, %x0, 4, table;
  ld.global.u32 %x1, [%x0]; st.param.b32 [result], %x1; ret;
}"""


def call(function, argument):
    return f"""{{ .param .b32 in; .param .b32 out; st.param.b32 [in], {argument};
      call.uni (out), {function}, (in); ld.param.b32 %r, [out]; }}"""


def test_functions_and_variables_of_the_module(cuda_driver):
    """A function returns to whichever call it came from."""
    ptx = kernel(call("entry", 0) + call("entry", "%tid.x"), TABLE)

    assert cuda_driver.run("launch", ptx, 3, 3).value["results"] == [5, 7, 11]


DOUBLED = """.func (.param .b64 result) doubled(.param .b64 number) {
  .reg .b64 %x; ld.param.f64 %x, [number]; add.f64 %x, %x, %x; st.param.f64 [result], %x; ret;
}"""
# The words of 1.5 + 3 * 2**-52, and then of twice that, are {3, 0x3FF80000} and {3, 0x40080000}.
WORDS = "st.param::func.v2.b32 [in], {3, 0x3FF80000};"


@pytest.mark.parametrize(
    ("store", "load", "expected"),
    [
        (WORDS, "ld.param::func.v2.b32 {%r, _}, [out];", 3),
        (WORDS, "ld.param::func.v2.b32 {_, %r}, [out];", 0x40080000),
        (WORDS, "ld.param.v4.u16 {_, _, _, %r}, [out];", 0x4008),
        ("st.param.v4.b16 [in], {3, 0, 0, 0xBFF8};", "ld.param.s16 %r, [out+6];", 0xFFFFC008),
        (
            "st.param.b32 [in+4], 0x3FF80000; st.param.b32 [in], -1;",
            "ld.param.b32 %r, [out+4];",
            0x40080000,
        ),
    ],
    ids=["low word", "high word", "four elements", "a signed part", "at offsets"],
)
def test_a_parameter_is_passed_in_parts(cuda_driver, store, load, expected):
    """XLA passes a float64 to a function as a vector of two words."""
    body = f"{{ .param .b64 in; .param .b64 out; {store} call.uni (out), doubled, (in); {load} }}"

    outcome = cuda_driver.run("launch", kernel(body, DOUBLED), 1)

    assert (outcome.value["results"], lacked(outcome)) == ([expected], [])


def test_a_load_from_an_allocations_padding_is_no_fault(cuda_driver):
    """The allocation has 16 bytes, and the next one could start only after 256."""
    body = "ld.global.u32 %x0, [%data+252]; and.b32 %x0, %x0, 0; add.u32 %r, %x0, 7;"

    outcome = cuda_driver.run("launch", kernel(body), 2, 2)

    assert (outcome.value["results"], lacked(outcome)) == ([7, 7], [])


@pytest.mark.parametrize(
    ("body", "status", "lacks"),
    [
        ("wgmma.fence.sync.aligned;", 0, "the PTX instruction wgmma.fence.sync.aligned"),
        ("add.sat.s32 %r, 1, 2;", 0, "the PTX instruction add.sat.s32"),
        ("mov.u32 %r, %clusterid.x;", 0, "the PTX name %clusterid.x"),
        (call("__nv_j0f", 0), 0, "the device function __nv_j0f"),
        (".param .b32 in; st.param.v2.b32 [in], {1, 2};", 0, "the PTX instruction st.param.v2.b32"),
        ("bra nowhere;", 0, "a branch to nowhere, which is no label"),
        ("ld.global.u32 %r, [%data+256];", 700, "memory that its card can reach"),
        ("ld.global.u32 %r, [%data+2];", 716, "a kernel that aligns its addresses"),
        ("trap;", 719, "a kernel that does not trap"),
        (
            "setp.eq.u32 %p, %tid.x, 0; @%p bar.sync 0; @!%p bar.warp.sync -1;",
            0,
            "a kernel whose threads do not wait for each other for ever",
        ),
    ],
)
def test_what_is_not_computed_is_traced(cuda_driver, body, status, lacks):
    """The launch is marked, with the cause. A fault also spoils the context, as on a card."""
    outcome = cuda_driver.run("launch", kernel(body), 2, 2)

    assert outcome.value["status"] == status
    assert [(each.computed, each.lacks) for each in outcome.events("launch")] == [(False, lacks)]


def test_a_family_of_registers_ends_at_its_count(cuda_driver):
    """An inner %x<2> hides the outer %x1, and leaves %x2 in sight."""
    body = "mov.b32 %x1, 1; mov.b32 %x2, 2; { .reg .b32 %x<2>; mov.b32 %x1, 10; mov.b32 %x2, 20; }"

    outcome = cuda_driver.run("launch", kernel(body + "add.u32 %r, %x1, %x2;"), 1)

    assert outcome.value["results"] == [21]


def test_a_lacking_instruction_that_no_thread_reaches_is_no_gap(cuda_driver):
    """Kernels are full of paths that only report errors."""
    outcome = cuda_driver.run("launch", kernel("bra on; brkpt; on: mov.b32 %r, 1;"), 1)

    assert (outcome.value["results"], lacked(outcome)) == ([1], [])


def test_a_kernel_cannot_reach_another_cards_memory(cuda_driver):
    """Without peer access, work that is sent to the wrong card faults."""
    assert cuda_driver.run("launch", kernel(""), 1, 1, 1).value["status"] == 700


def test_a_function_runs_only_where_its_module_was_loaded(cuda_driver):
    """In another card's context its handle is invalid."""
    outcome = cuda_driver.run("launch", kernel(""), 1, 1, 0, 1)

    assert (outcome.value["status"], outcome.events("launch")) == (400, [])


def test_a_kernel_of_the_runtime_runs_on_every_card(cuda_driver):
    """It is registered once, and loaded on whichever card is current."""
    outcome = cuda_driver.run("launch_registered", kernel(""), [0, 1, 0])

    assert (outcome.value, lacked(outcome)) == ([0, 0, 0], [])
    assert [event.card for event in outcome.events("launch")] == [0, 1, 0]


@pytest.mark.parametrize(
    ("target", "capability", "status"),
    [
        ("sm_86", "7.5", 209),
        ("sm_86", "8.6", 0),
        ("sm_86", "9.0", 0),
        ("sm_90a", "9.0", 0),
        ("sm_90a", "12.0", 209),
    ],
)
def test_ptx_loads_only_on_a_card_that_its_target_fits(cuda_driver, target, capability, status):
    """That is any card as new as the target, or for one with an `a` that capability alone."""
    card = {**AMPERE, "capability": capability}

    outcome = cuda_driver.run("launch", kernel("", target=target), 1, on=machine(card))

    assert outcome.value["status"] == status


@pytest.mark.parametrize(
    ("card", "depth", "shared_kib", "status"),
    [
        (TURING, 64, 0, 0),
        (TURING, 65, 0, 1),
        (TURING, 1, 63, 0),
        (TURING, 1, 64, 1),
        (AMPERE, 1, 98, 0),
        (AMPERE, 1, 99, 1),
    ],
)
def test_a_launch_keeps_to_its_cards_limits(cuda_driver, card, depth, shared_kib, status):
    """A block's depth and its shared memory, the kernel's own KiB included, are as advertised."""
    ptx = kernel(".shared .b8 own[1024];")

    outcome = cuda_driver.run("launch", ptx, 1, 1, 0, 0, depth, shared_kib << 10, on=machine(card))

    assert outcome.value["status"] == status


def test_machine_code_is_a_gap(cuda_driver):
    """A cubin from a real ptxas loads, and is not computed."""
    outcome = cuda_driver.run("launch", "\x7fELF", 1)

    assert lacked(outcome) == ["PTX: the kernel came as machine code only"]


@pytest.mark.slow
def test_a_kernel_that_never_ends_is_given_up(cuda_driver):
    """It becomes a gap, not a hang."""
    outcome = cuda_driver.run("launch", kernel("again: bra again;"), 1)

    assert lacked(outcome) == ["the speed for a block of over a billion instructions"]


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.data())
def test_damaged_text_never_crashes_the_process(cuda_driver, data):
    """With any stretch cut out, a module is refused, traced as lacking, or run."""
    ptx = kernel(call("entry", "%tid.x"), TABLE)
    start = data.draw(st.integers(0, len(ptx)))
    damaged = ptx[:start] + ptx[start + data.draw(st.integers(1, 80)) :]

    outcome = cuda_driver.run("launch", damaged, 1)

    assert outcome.status == 0
    assert outcome.value["status"] or outcome.events("launch")
