"""Checks that each C++ file includes the standard header of every name that it uses from the namespace std.

A newer compiler's headers include fewer of each other, so a file that leans on that stops compiling there.
A source file may leave out what the header of its own name includes.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ["core", "comm", "linalg", "fem", "bench", "tests", "docs/examples"]
FROZEN = ROOT / "tests/compatibility"

NAMES = {
    "algorithm": "all_of any_of binary_search clamp copy copy_if copy_n count count_if equal fill fill_n find find_if "
    "is_sorted lexicographical_compare lower_bound max max_element min min_element minmax minmax_element none_of "
    "nth_element partition partition_point remove_if replace_if reverse shuffle sort stable_sort swap_ranges "
    "transform unique upper_bound",
    "any": "any any_cast",
    "array": "array",
    "atomic": "atomic atomic_ref memory_order_acq_rel memory_order_acquire memory_order_relaxed memory_order_release",
    "barrier": "barrier",
    "bit": "bit_cast bit_width countl_one countr_zero endian popcount",
    "charconv": "from_chars to_chars",
    "chrono": "chrono",
    "cmath": "acos acosh cbrt ceil cos cosh exp exp2 fabs floor fmax fmin hypot ilogb isfinite isinf isnan isnormal "
    "ldexp llround log log10 log2 lround nan nextafter pow remainder round sin sqrt tan",
    "concepts": "floating_point same_as",
    "csignal": "signal",
    "cstdint": "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t uintptr_t",
    "cstdio": "FILE fclose fflush fopen fprintf fputs fwrite printf rename",
    "cstdlib": "_Exit atexit atof atoi getenv",
    "cstring": "memcpy",
    "deque": "deque",
    "exception": "current_exception exception exception_ptr rethrow_exception uncaught_exceptions",
    "filesystem": "filesystem",
    "fstream": "ifstream ofstream",
    "functional": "cref function greater plus ref",
    "initializer_list": "initializer_list",
    "iomanip": "setprecision setw",
    "iostream": "cerr clog cout",
    "iterator": "back_inserter istreambuf_iterator",
    "limits": "numeric_limits",
    "locale": "locale numpunct",
    "map": "map",
    "memory": "addressof align destroy_at make_shared make_unique shared_ptr unique_ptr weak_ptr",
    "mutex": "call_once once_flag",
    "new": "bad_alloc nothrow",
    "numbers": "numbers",
    "numeric": "accumulate exclusive_scan inner_product iota partial_sum",
    "optional": "nullopt optional",
    "queue": "priority_queue",
    "random": "mt19937 random_device uniform_real_distribution",
    "set": "multiset set",
    "span": "span",
    "sstream": "istringstream ostringstream",
    "stdexcept": "length_error logic_error runtime_error",
    "string": "getline stod stoi string to_string",
    "string_view": "string_view",
    "system_error": "errc error_code generic_category",
    "thread": "this_thread thread",
    "tuple": "tie tuple",
    "type_traits": "conditional_t decay_t integral_constant invoke_result_t is_copy_constructible_v "
    "is_default_constructible_v is_floating_point_v is_integral_v is_invocable_v is_same_v is_signed_v "
    "is_trivially_copyable_v type_identity type_identity_t",
    "utility": "cmp_greater exchange index_sequence integer_sequence make_index_sequence make_integer_sequence move "
    "pair swap",
    "variant": "variant visit",
    "vector": "vector",
}
HEADER_OF = {name: header for header, names in NAMES.items() for name in names.split()}


def included_by(path):
    return set(re.findall(r"#include <(\w+)>", path.read_text())) if path.exists() else set()


def missing_in(path):
    code = re.sub(r'"(?:\\.|[^"\\\n])*"|//.*', "", path.read_text())
    needed = {HEADER_OF[name] for name in re.findall(r"\bstd::(\w+)", code) if name in HEADER_OF}
    return sorted(needed - included_by(path) - included_by(path.with_suffix(".hpp")))


def source_files():
    files = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.suffix in (".hpp", ".cpp", ".inc")]
    return sorted(path for path in files if FROZEN not in path.parents)


def main():
    files = source_files()
    faults = [f"{path.relative_to(ROOT)} lacks <{header}>" for path in files for header in missing_in(path)]
    print("\n".join(faults) or f"{len(files)} files include what they use")
    return 1 if faults or not files else 0


if __name__ == "__main__":
    sys.exit(main())
