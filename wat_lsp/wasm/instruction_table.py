"""The one instruction table. instructions.py reads it.

A line `@name` starts the rows of a proposal. A row is

    name | opcodes | immediates | signature | traits | effects | description

`T` in a name makes a family: the opcodes are then `member=opcode` pairs, and `T` stands for the
member in the other cells. In a signature, `L` is the member's lane type, `v` is v128 and `addr`
is the address type of the memory or table. An opcode is hexadecimal, with its prefix byte before a
colon. `mem4` is a memory argument for an access of 4 bytes.

Traits:

    terminates      never falls through
    constant        allowed in constant expressions
    commutative     its two operands may change places
    mirror=NAME     NAME gives the same result from the swapped operands
    negation=NAME   NAME gives the opposite result, even for NaN
    bits=N          its integer result is below 2 ** N
    type=KIND       the type that it names must be a func, struct, array or cont
    divides=A,B     ends an arm that A or B started, and starts the next
    closes=A        ends the construct whose last arm A started; without A, any construct
    descriptor      its last operand is a descriptor of the type that it makes or casts to
    on_failure      it branches when its cast fails

Effects. A row that states none counts as doing anything.

    pure            none of the below
    traps           may trap
    branches        may go on at one of its labels, or return
    allocates       its result is an object unlike any other
    reads=A,B       reads these parts of the state, which `State` lists
    writes=A,B      changes them
    throws          may throw, also because it lets another stack run
    calls           runs a function, and so may throw, unless it leaves this one first
    atomic          takes part in the order of what threads do

The last three let other code run, so they also count as reading and writing everything.
"""

from typing import Final

TABLE: Final = """
@mvp
unreachable | 00 | | … > … | terminates | traps | Traps at once.
nop | 01 | | > | | pure | Does nothing.
block | 02 | block | params > results | | pure | Starts a block. A branch to it jumps forward, to its end.
loop | 03 | block | params > results | | pure | Starts a loop. A branch to it jumps back to its start; reaching its end leaves it.
if | 04 | block | params i32 > results | | pure | Runs its first arm if the condition is not zero, otherwise its else arm.
else | 05 | | results > params | divides=if | pure | Starts the arm that runs when the condition of the if is zero.
end | 0b | | results > results | closes | pure | Closes the innermost block, loop, if or try.
br | 0c | label | values > … | terminates | branches | Branches to a label, carrying the values that the label takes.
br_if | 0d | label | values i32 > values | | branches | Branches to a label if the condition is not zero.
br_table | 0e | labels | values i32 > … | terminates | branches | Branches to the label that the operand selects, or to the last one if it is out of range.
return | 0f | | results > … | terminates | branches | Returns from the function with its results.
call | 10 | func | params > results | | traps calls | Calls a function.
call_indirect | 11 | indirect | params addr > results | type=func | traps calls | Calls the function in a table slot; traps if the slot is empty or holds another type.
drop | 1a | | t > | | pure | Discards the top value.
select | 1b | select | t t i32 > t | | pure | Keeps the first value if the condition is not zero, otherwise the second.
local.get | 20 | local | > t | | reads=locals | Pushes the value of a local.
local.set | 21 | local | t > | | writes=locals | Pops a value into a local.
local.tee | 22 | local | t > t | | writes=locals | Copies the top value into a local and leaves it on the stack.
global.get | 23 | global | > t | constant | reads=globals | Pushes the value of a global.
global.set | 24 | global | t > | | writes=globals | Pops a value into a mutable global.
T.load | i32=28 f32=2a | mem4 | addr > T | | traps reads=memory | Reads 4 bytes of memory as an T, little-endian.
T.load | i64=29 f64=2b | mem8 | addr > T | | traps reads=memory | Reads 8 bytes of memory as an T, little-endian.
T.load8_s | i32=2c i64=30 | mem1 | addr > T | | traps reads=memory | Reads 1 byte of memory and extends its sign.
T.load8_u | i32=2d i64=31 | mem1 | addr > T | bits=8 | traps reads=memory | Reads 1 byte of memory and extends it with zeros.
T.load16_s | i32=2e i64=32 | mem2 | addr > T | | traps reads=memory | Reads 2 bytes of memory and extends their sign.
T.load16_u | i32=2f i64=33 | mem2 | addr > T | bits=16 | traps reads=memory | Reads 2 bytes of memory and extends them with zeros.
i64.load32_s | 34 | mem4 | addr > i64 | | traps reads=memory | Reads 4 bytes of memory and extends their sign.
i64.load32_u | 35 | mem4 | addr > i64 | bits=32 | traps reads=memory | Reads 4 bytes of memory and extends them with zeros.
T.store | i32=36 f32=38 | mem4 | addr T > | | traps writes=memory | Writes an T to memory as 4 bytes, little-endian.
T.store | i64=37 f64=39 | mem8 | addr T > | | traps writes=memory | Writes an T to memory as 8 bytes, little-endian.
T.store8 | i32=3a i64=3c | mem1 | addr T > | | traps writes=memory | Writes the lowest byte of an T to memory.
T.store16 | i32=3b i64=3d | mem2 | addr T > | | traps writes=memory | Writes the lowest 2 bytes of an T to memory.
i64.store32 | 3e | mem4 | addr i64 > | | traps writes=memory | Writes the lowest 4 bytes of an i64 to memory.
memory.size | 3f | memory | > addr | | reads=memory | Pushes the size of a memory, in pages.
memory.grow | 40 | memory | addr > addr | | reads=memory writes=memory | Grows a memory by a number of pages; gives the old size, or -1 if it cannot.
i32.const | 41 | i32 | > i32 | constant | pure | Pushes a 32-bit integer.
i64.const | 42 | i64 | > i64 | constant | pure | Pushes a 64-bit integer.
f32.const | 43 | f32 | > f32 | constant | pure | Pushes a 32-bit float.
f64.const | 44 | f64 | > f64 | constant | pure | Pushes a 64-bit float.
T.eqz | i32=45 i64=50 | | T > i32 | bits=1 | pure | Gives 1 if the value is zero, otherwise 0.
T.eq | i32=46 i64=51 f32=5b f64=61 | | T T > i32 | commutative bits=1 negation=T.ne | pure | Gives 1 if the values are equal, otherwise 0.
T.ne | i32=47 i64=52 f32=5c f64=62 | | T T > i32 | commutative bits=1 negation=T.eq | pure | Gives 1 if the values are not equal, otherwise 0.
T.lt_s | i32=48 i64=53 | | T T > i32 | bits=1 mirror=T.gt_s negation=T.ge_s | pure | Gives 1 if the first value is less than the second, as signed integers.
T.lt_u | i32=49 i64=54 | | T T > i32 | bits=1 mirror=T.gt_u negation=T.ge_u | pure | Gives 1 if the first value is less than the second, as unsigned integers.
T.gt_s | i32=4a i64=55 | | T T > i32 | bits=1 mirror=T.lt_s negation=T.le_s | pure | Gives 1 if the first value is greater than the second, as signed integers.
T.gt_u | i32=4b i64=56 | | T T > i32 | bits=1 mirror=T.lt_u negation=T.le_u | pure | Gives 1 if the first value is greater than the second, as unsigned integers.
T.le_s | i32=4c i64=57 | | T T > i32 | bits=1 mirror=T.ge_s negation=T.gt_s | pure | Gives 1 if the first value is at most the second, as signed integers.
T.le_u | i32=4d i64=58 | | T T > i32 | bits=1 mirror=T.ge_u negation=T.gt_u | pure | Gives 1 if the first value is at most the second, as unsigned integers.
T.ge_s | i32=4e i64=59 | | T T > i32 | bits=1 mirror=T.le_s negation=T.lt_s | pure | Gives 1 if the first value is at least the second, as signed integers.
T.ge_u | i32=4f i64=5a | | T T > i32 | bits=1 mirror=T.le_u negation=T.lt_u | pure | Gives 1 if the first value is at least the second, as unsigned integers.
T.lt | f32=5d f64=63 | | T T > i32 | bits=1 mirror=T.gt | pure | Gives 1 if the first value is less than the second; 0 if not, or if either is NaN.
T.gt | f32=5e f64=64 | | T T > i32 | bits=1 mirror=T.lt | pure | Gives 1 if the first value is greater than the second; 0 if not, or if either is NaN.
T.le | f32=5f f64=65 | | T T > i32 | bits=1 mirror=T.ge | pure | Gives 1 if the first value is at most the second; 0 if not, or if either is NaN.
T.ge | f32=60 f64=66 | | T T > i32 | bits=1 mirror=T.le | pure | Gives 1 if the first value is at least the second; 0 if not, or if either is NaN.
T.clz | i32=67 i64=79 | | T > T | bits=7 | pure | Counts the leading zero bits.
T.ctz | i32=68 i64=7a | | T > T | bits=7 | pure | Counts the trailing zero bits.
T.popcnt | i32=69 i64=7b | | T > T | bits=7 | pure | Counts the one bits.
T.add | i32=6a i64=7c | | T T > T | constant commutative | pure | Adds two integers, wrapping on overflow.
T.sub | i32=6b i64=7d | | T T > T | constant | pure | Subtracts the second integer from the first, wrapping on overflow.
T.mul | i32=6c i64=7e | | T T > T | constant commutative | pure | Multiplies two integers, wrapping on overflow.
T.div_s | i32=6d i64=7f | | T T > T | | traps | Divides signed integers, rounding toward zero; traps on a zero divisor or on overflow.
T.div_u | i32=6e i64=80 | | T T > T | | traps | Divides unsigned integers, rounding down; traps on a zero divisor.
T.rem_s | i32=6f i64=81 | | T T > T | | traps | Gives the signed remainder, with the sign of the dividend; traps on a zero divisor.
T.rem_u | i32=70 i64=82 | | T T > T | | traps | Gives the unsigned remainder; traps on a zero divisor.
T.and | i32=71 i64=83 | | T T > T | commutative | pure | Keeps the bits that are set in both values.
T.or | i32=72 i64=84 | | T T > T | commutative | pure | Keeps the bits that are set in either value.
T.xor | i32=73 i64=85 | | T T > T | commutative | pure | Keeps the bits that are set in exactly one of the values.
T.shl | i32=74 i64=86 | | T T > T | | pure | Shifts the first value left by the second, modulo the bit width.
T.shr_s | i32=75 i64=87 | | T T > T | | pure | Shifts the first value right by the second, modulo the bit width, copying the sign bit.
T.shr_u | i32=76 i64=88 | | T T > T | | pure | Shifts the first value right by the second, modulo the bit width, filling with zeros.
T.rotl | i32=77 i64=89 | | T T > T | | pure | Rotates the bits of the first value left by the second.
T.rotr | i32=78 i64=8a | | T T > T | | pure | Rotates the bits of the first value right by the second.
T.abs | f32=8b f64=99 | | T > T | | pure | Clears the sign bit.
T.neg | f32=8c f64=9a | | T > T | | pure | Flips the sign bit.
T.ceil | f32=8d f64=9b | | T > T | | pure | Rounds up to a whole number.
T.floor | f32=8e f64=9c | | T > T | | pure | Rounds down to a whole number.
T.trunc | f32=8f f64=9d | | T > T | | pure | Rounds toward zero to a whole number.
T.nearest | f32=90 f64=9e | | T > T | | pure | Rounds to the nearest whole number, ties to even.
T.sqrt | f32=91 f64=9f | | T > T | | pure | Takes the square root.
T.add | f32=92 f64=a0 | | T T > T | commutative | pure | Adds two floats.
T.sub | f32=93 f64=a1 | | T T > T | | pure | Subtracts the second float from the first.
T.mul | f32=94 f64=a2 | | T T > T | commutative | pure | Multiplies two floats.
T.div | f32=95 f64=a3 | | T T > T | | pure | Divides the first float by the second; a zero divisor gives an infinity or NaN.
T.min | f32=96 f64=a4 | | T T > T | commutative | pure | Gives the smaller value, or NaN if either is NaN.
T.max | f32=97 f64=a5 | | T T > T | commutative | pure | Gives the larger value, or NaN if either is NaN.
T.copysign | f32=98 f64=a6 | | T T > T | | pure | Gives the first value with the sign of the second.
i32.wrap_i64 | a7 | | i64 > i32 | | pure | Keeps the low 32 bits.
i32.trunc_T_s | f32=a8 f64=aa | | T > i32 | | traps | Converts to a signed integer, toward zero; traps on NaN or if out of range.
i32.trunc_T_u | f32=a9 f64=ab | | T > i32 | | traps | Converts to an unsigned integer, toward zero; traps on NaN or if out of range.
i64.extend_i32_s | ac | | i32 > i64 | | pure | Widens to 64 bits, extending the sign.
i64.extend_i32_u | ad | | i32 > i64 | | pure | Widens to 64 bits with zeros.
i64.trunc_T_s | f32=ae f64=b0 | | T > i64 | | traps | Converts to a signed integer, toward zero; traps on NaN or if out of range.
i64.trunc_T_u | f32=af f64=b1 | | T > i64 | | traps | Converts to an unsigned integer, toward zero; traps on NaN or if out of range.
f32.convert_T_s | i32=b2 i64=b4 | | T > f32 | | pure | Converts a signed integer to the nearest float.
f32.convert_T_u | i32=b3 i64=b5 | | T > f32 | | pure | Converts an unsigned integer to the nearest float.
f32.demote_f64 | b6 | | f64 > f32 | | pure | Narrows to the nearest 32-bit float.
f64.convert_T_s | i32=b7 i64=b9 | | T > f64 | | pure | Converts a signed integer to the nearest float.
f64.convert_T_u | i32=b8 i64=ba | | T > f64 | | pure | Converts an unsigned integer to the nearest float.
f64.promote_f32 | bb | | f32 > f64 | | pure | Widens to a 64-bit float, exactly.
i32.reinterpret_f32 | bc | | f32 > i32 | | pure | Reads the bits of a float as an integer.
i64.reinterpret_f64 | bd | | f64 > i64 | | pure | Reads the bits of a float as an integer.
f32.reinterpret_i32 | be | | i32 > f32 | | pure | Reads the bits of an integer as a float.
f64.reinterpret_i64 | bf | | i64 > f64 | | pure | Reads the bits of an integer as a float.

@sign-extension
T.extend8_s | i32=c0 i64=c2 | | T > T | | pure | Extends the sign of the lowest 8 bits.
T.extend16_s | i32=c1 i64=c3 | | T > T | | pure | Extends the sign of the lowest 16 bits.
i64.extend32_s | c4 | | i64 > i64 | | pure | Extends the sign of the lowest 32 bits.

@saturating-float-to-int
i32.trunc_sat_T_s | f32=fc:00 f64=fc:02 | | T > i32 | | pure | Converts to a signed integer, toward zero, clamping to its range; NaN gives 0.
i32.trunc_sat_T_u | f32=fc:01 f64=fc:03 | | T > i32 | | pure | Converts to an unsigned integer, toward zero, clamping to its range; NaN gives 0.
i64.trunc_sat_T_s | f32=fc:04 f64=fc:06 | | T > i64 | | pure | Converts to a signed integer, toward zero, clamping to its range; NaN gives 0.
i64.trunc_sat_T_u | f32=fc:05 f64=fc:07 | | T > i64 | | pure | Converts to an unsigned integer, toward zero, clamping to its range; NaN gives 0.

@bulk-memory
memory.init | fc:08 | memory_data | addr i32 i32 > | | traps reads=segments writes=memory | Copies from a data segment into memory: destination, source offset, length.
data.drop | fc:09 | data | > | | writes=segments | Empties a data segment.
memory.copy | fc:0a | memories | addr addr addr > | | traps reads=memory writes=memory | Copies bytes, which may overlap: destination, source, length.
memory.fill | fc:0b | memory | addr i32 addr > | | traps writes=memory | Sets a range of memory to one byte: destination, value, length.
table.init | fc:0c | table_elem | addr i32 i32 > | | traps reads=segments writes=tables | Copies from an element segment into a table: destination, source offset, length.
elem.drop | fc:0d | elem | > | | writes=segments | Empties an element segment.
table.copy | fc:0e | tables | addr addr addr > | | traps reads=tables writes=tables | Copies table slots, which may overlap: destination, source, length.

@reference-types
table.get | 25 | table | addr > t | | traps reads=tables | Reads a table slot.
table.set | 26 | table | addr t > | | traps writes=tables | Writes a table slot.
table.grow | fc:0f | table | t addr > addr | | reads=tables writes=tables | Adds slots that hold the given value; gives the old size, or -1 if it cannot.
table.size | fc:10 | table | > addr | | reads=tables | Pushes the number of slots in a table.
table.fill | fc:11 | table | addr t addr > | | traps writes=tables | Sets a range of slots to one value: destination, value, length.
ref.null | d0 | heap | > ref | constant | pure | Pushes a null reference.
ref.is_null | d1 | | ref > i32 | bits=1 | pure | Gives 1 if the reference is null, otherwise 0.
ref.func | d2 | func | > ref | constant | pure | Pushes a reference to a function.

@tail-call
return_call | 12 | func | params > … | terminates | traps calls | Calls a function in place of this one, and returns its results.
return_call_indirect | 13 | indirect | params addr > … | terminates type=func | traps calls | Calls the function in a table slot in place of this one.

@function-references
call_ref | 14 | type | params ref > results | type=func | traps calls | Calls the function that a reference points to; traps on null.
return_call_ref | 15 | type | params ref > … | terminates type=func | traps calls | Calls a referenced function in place of this one; traps on null.
ref.as_non_null | d4 | | ref > ref | | traps | Traps on null, otherwise gives the reference a non-null type.
br_on_null | d5 | label | values ref > values ref | | branches | Branches if the reference is null; otherwise leaves it, typed non-null.
br_on_non_null | d6 | label | values ref > values | | branches | Branches with the reference if it is not null; otherwise drops it.

@exceptions
throw | 08 | tag | params > … | terminates | traps throws | Throws an exception with a tag and its values.
throw_ref | 0a | | exnref > … | terminates | traps throws | Throws a caught exception again; traps on null.
try_table | 1f | try_table | params > results | | pure | Starts a block whose catch clauses branch to a label when an exception is thrown in it.

@legacy-exceptions
try | 06 | block | params > results | | pure | Starts a block whose exceptions go to its catch arms, or are delegated.
catch | 07 | tag | results > values | divides=try,catch | pure | Starts the arm that handles one tag; the exception's values are on the stack.
catch_all | 19 | | results > | divides=try,catch | pure | Starts the arm that handles any exception.
rethrow | 09 | label | > … | terminates | traps throws | Throws again the exception that an enclosing catch arm caught.
delegate | 18 | label | results > results | closes=try | pure | Closes a try and hands its exceptions to an enclosing label.

@gc
ref.eq | d3 | | eqref eqref > i32 | commutative bits=1 | pure | Gives 1 if both references are the same, otherwise 0.
struct.new | fb:00 | type | fields > ref | constant type=struct | allocates | Makes a struct from one value for each field.
struct.new_default | fb:01 | type | > ref | constant type=struct | allocates | Makes a struct whose fields are zero or null.
struct.get | fb:02 | field | ref > t | type=struct | traps reads=objects | Reads a field of a struct.
struct.get_s | fb:03 | field | ref > i32 | type=struct | traps reads=objects | Reads a packed field and extends its sign.
struct.get_u | fb:04 | field | ref > i32 | type=struct | traps reads=objects | Reads a packed field and extends it with zeros.
struct.set | fb:05 | field | ref t > | type=struct | traps writes=objects | Writes a mutable field of a struct.
array.new | fb:06 | type | t i32 > ref | constant type=array | traps allocates | Makes an array filled with one value: value, length.
array.new_default | fb:07 | type | i32 > ref | constant type=array | traps allocates | Makes an array of the given length, filled with zero or null.
array.new_fixed | fb:08 | type_count | elements > ref | constant type=array | allocates | Makes an array from a fixed number of operands.
array.new_data | fb:09 | type_data | i32 i32 > ref | type=array | traps allocates reads=segments | Makes an array from a data segment: byte offset, length.
array.new_elem | fb:0a | type_elem | i32 i32 > ref | type=array | traps allocates reads=segments | Makes an array from an element segment: offset, length.
array.get | fb:0b | type | ref i32 > t | type=array | traps reads=objects | Reads an element of an array.
array.get_s | fb:0c | type | ref i32 > i32 | type=array | traps reads=objects | Reads a packed element and extends its sign.
array.get_u | fb:0d | type | ref i32 > i32 | type=array | traps reads=objects | Reads a packed element and extends it with zeros.
array.set | fb:0e | type | ref i32 t > | type=array | traps writes=objects | Writes an element of a mutable array.
array.len | fb:0f | | arrayref > i32 | | traps reads=lengths | Gives the length of an array.
array.fill | fb:10 | type | ref i32 t i32 > | type=array | traps writes=objects | Sets a range of elements to one value: array, offset, value, length.
array.copy | fb:11 | types | ref i32 ref i32 i32 > | type=array | traps reads=objects writes=objects | Copies elements: destination and offset, source and offset, length.
array.init_data | fb:12 | type_data | ref i32 i32 i32 > | type=array | traps reads=segments writes=objects | Copies from a data segment into an array: array, offset, byte offset, length.
array.init_elem | fb:13 | type_elem | ref i32 i32 i32 > | type=array | traps reads=segments writes=objects | Copies from an element segment into an array: array, offset, source offset, length.
ref.test | fb:14 | cast | ref > i32 | bits=1 | pure | Gives 1 if the reference has the given type, otherwise 0.
ref.cast | fb:16 | cast | ref > ref | | traps | Gives the reference the given type; traps if it does not have it.
br_on_cast | fb:18 | branch_cast | values ref > values ref | | branches | Branches with the reference if it has the second type.
br_on_cast_fail | fb:19 | branch_cast | values ref > values ref | on_failure | branches | Branches with the reference if it does not have the second type.
any.convert_extern | fb:1a | | ref > ref | constant | pure | Turns an externref into an anyref, which is non-null if the operand is.
extern.convert_any | fb:1b | | ref > ref | constant | pure | Turns an anyref into an externref, which is non-null if the operand is.
ref.i31 | fb:1c | | i32 > ref | constant | pure | Packs the lowest 31 bits of an integer into a reference.
i31.get_s | fb:1d | | i31ref > i32 | | traps | Unpacks a 31-bit integer and extends its sign.
i31.get_u | fb:1e | | i31ref > i32 | | traps | Unpacks a 31-bit integer and extends it with a zero.

@custom-descriptors
struct.new_desc | fb:20 | type | fields descriptor > ref | constant type=struct descriptor | traps allocates | Makes a struct from one value for each field, and its descriptor; traps if that is null.
struct.new_default_desc | fb:21 | type | descriptor > ref | constant type=struct descriptor | traps allocates | Makes a struct with the given descriptor, whose fields are zero or null; traps on null.
ref.get_desc | fb:22 | type | ref > descriptor | type=struct | traps | Gives the descriptor that a struct was made with; traps on null.
ref.cast_desc_eq | fb:23 | cast | ref descriptor > ref | descriptor | traps | Gives the reference the given type; traps unless it was made with this very descriptor.
br_on_cast_desc_eq | fb:25 | branch_cast | values ref descriptor > values ref | descriptor | traps branches | Branches with the reference if it was made with this very descriptor; traps on a null descriptor.
br_on_cast_desc_eq_fail | fb:26 | branch_cast | values ref descriptor > values ref | descriptor on_failure | traps branches | Branches with the reference unless it was made with this very descriptor; traps on a null descriptor.

@stack-switching
cont.new | e0 | type | ref > cont | type=cont | traps allocates | Makes a continuation that starts a function when it is resumed; traps on null.
cont.bind | e1 | types | params cont > cont | type=cont | traps allocates reads=objects writes=objects | Uses up a continuation, and gives one that already has its first arguments.
suspend | e2 | tag | params > results | | traps throws | Leaves for the innermost `resume` that handles the tag, which gets its values and a continuation that goes on here.
resume | e3 | handlers | params cont > results | type=cont | traps throws branches | Uses up a continuation and runs it until it returns, or suspends with a tag that a handler branches on.
resume_throw | e4 | tag_handlers | params cont > results | type=cont | traps throws branches | Resumes a continuation by throwing an exception, with a tag and its values, where it was suspended.
resume_throw_ref | e5 | handlers | exnref cont > results | type=cont | traps throws branches | Resumes a continuation by throwing a caught exception where it was suspended.
switch | e6 | type_tag | params cont > values | type=cont | traps throws | Suspends up to the `resume` with `(on $tag switch)`, and runs another continuation there, whose last argument is the suspended one.

@wide-arithmetic
i64.add128 | fc:13 | | i64 i64 i64 i64 > i64 i64 | | pure | Adds two 128-bit integers, each given as its low half, then its high half.
i64.sub128 | fc:14 | | i64 i64 i64 i64 > i64 i64 | | pure | Subtracts 128-bit integers, each given as its low half, then its high half.
i64.mul_wide_s | fc:15 | | i64 i64 > i64 i64 | commutative | pure | Multiplies signed integers into 128 bits: the low half, then the high half.
i64.mul_wide_u | fc:16 | | i64 i64 > i64 i64 | commutative | pure | Multiplies unsigned integers into 128 bits: the low half, then the high half.

@simd
v128.load | fd:00 | mem16 | addr > v | | traps reads=memory | Reads 16 bytes of memory as a vector.
v128.loadT_s | 8x8=fd:01 16x4=fd:03 32x2=fd:05 | mem8 | addr > v | | traps reads=memory | Reads 8 bytes as T lanes and doubles each lane's width, extending its sign.
v128.loadT_u | 8x8=fd:02 16x4=fd:04 32x2=fd:06 | mem8 | addr > v | | traps reads=memory | Reads 8 bytes as T lanes and doubles each lane's width with zeros.
v128.load8_splat | fd:07 | mem1 | addr > v | | traps reads=memory | Reads 1 byte into every lane.
v128.load16_splat | fd:08 | mem2 | addr > v | | traps reads=memory | Reads 2 bytes into every lane.
v128.load32_splat | fd:09 | mem4 | addr > v | | traps reads=memory | Reads 4 bytes into every lane.
v128.load64_splat | fd:0a | mem8 | addr > v | | traps reads=memory | Reads 8 bytes into both lanes.
v128.store | fd:0b | mem16 | addr v > | | traps writes=memory | Writes a vector to memory as 16 bytes.
v128.const | fd:0c | v128 | > v | constant | pure | Pushes a 128-bit vector, given as a shape and its lanes.
i8x16.shuffle | fd:0d | shuffle | v v > v | | pure | Picks 16 of the 32 bytes of two vectors, by constant indices.
i8x16.swizzle | fd:0e | | v v > v | | pure | Picks bytes of the first vector by the indices in the second; an index above 15 gives 0.
T.splat | i8x16=fd:0f i16x8=fd:10 i32x4=fd:11 i64x2=fd:12 f32x4=fd:13 f64x2=fd:14 | | L > v | | pure | Copies a value into every lane.
T.extract_lane_s | i8x16=fd:15 i16x8=fd:18 | lane | v > i32 | | pure | Reads one lane and extends its sign.
T.extract_lane_u | i8x16=fd:16 i16x8=fd:19 | lane | v > i32 | | pure | Reads one lane and extends it with zeros.
T.extract_lane | i32x4=fd:1b i64x2=fd:1d f32x4=fd:1f f64x2=fd:21 | lane | v > L | | pure | Reads one lane.
T.replace_lane | i8x16=fd:17 i16x8=fd:1a i32x4=fd:1c i64x2=fd:1e f32x4=fd:20 f64x2=fd:22 | lane | v L > v | | pure | Gives the vector with one lane replaced.
T.eq | i8x16=fd:23 i16x8=fd:2d i32x4=fd:37 i64x2=fd:d6 f32x4=fd:41 f64x2=fd:47 | | v v > v | commutative | pure | Gives all ones in the lanes that are equal, zeros elsewhere.
T.ne | i8x16=fd:24 i16x8=fd:2e i32x4=fd:38 i64x2=fd:d7 f32x4=fd:42 f64x2=fd:48 | | v v > v | commutative | pure | Gives all ones in the lanes that differ, zeros elsewhere.
T.lt_s | i8x16=fd:25 i16x8=fd:2f i32x4=fd:39 i64x2=fd:d8 | | v v > v | | pure | Gives all ones in the lanes where the first is less, as signed integers.
T.lt_u | i8x16=fd:26 i16x8=fd:30 i32x4=fd:3a | | v v > v | | pure | Gives all ones in the lanes where the first is less, as unsigned integers.
T.gt_s | i8x16=fd:27 i16x8=fd:31 i32x4=fd:3b i64x2=fd:d9 | | v v > v | | pure | Gives all ones in the lanes where the first is greater, as signed integers.
T.gt_u | i8x16=fd:28 i16x8=fd:32 i32x4=fd:3c | | v v > v | | pure | Gives all ones in the lanes where the first is greater, as unsigned integers.
T.le_s | i8x16=fd:29 i16x8=fd:33 i32x4=fd:3d i64x2=fd:da | | v v > v | | pure | Gives all ones in the lanes where the first is at most the second, as signed integers.
T.le_u | i8x16=fd:2a i16x8=fd:34 i32x4=fd:3e | | v v > v | | pure | Gives all ones in the lanes where the first is at most the second, as unsigned integers.
T.ge_s | i8x16=fd:2b i16x8=fd:35 i32x4=fd:3f i64x2=fd:db | | v v > v | | pure | Gives all ones in the lanes where the first is at least the second, as signed integers.
T.ge_u | i8x16=fd:2c i16x8=fd:36 i32x4=fd:40 | | v v > v | | pure | Gives all ones in the lanes where the first is at least the second, as unsigned integers.
T.lt | f32x4=fd:43 f64x2=fd:49 | | v v > v | | pure | Gives all ones in the lanes where the first is less.
T.gt | f32x4=fd:44 f64x2=fd:4a | | v v > v | | pure | Gives all ones in the lanes where the first is greater.
T.le | f32x4=fd:45 f64x2=fd:4b | | v v > v | | pure | Gives all ones in the lanes where the first is at most the second.
T.ge | f32x4=fd:46 f64x2=fd:4c | | v v > v | | pure | Gives all ones in the lanes where the first is at least the second.
v128.not | fd:4d | | v > v | | pure | Flips every bit.
v128.and | fd:4e | | v v > v | commutative | pure | Keeps the bits that are set in both vectors.
v128.andnot | fd:4f | | v v > v | | pure | Keeps the bits that are set in the first vector and clear in the second.
v128.or | fd:50 | | v v > v | commutative | pure | Keeps the bits that are set in either vector.
v128.xor | fd:51 | | v v > v | commutative | pure | Keeps the bits that are set in exactly one of the vectors.
v128.bitselect | fd:52 | | v v v > v | | pure | Takes each bit from the first vector where the third has a one, otherwise from the second.
v128.any_true | fd:53 | | v > i32 | bits=1 | pure | Gives 1 if any bit is set, otherwise 0.
v128.load8_lane | fd:54 | memlane1 | addr v > v | | traps reads=memory | Replaces one lane with 1 byte of memory.
v128.load16_lane | fd:55 | memlane2 | addr v > v | | traps reads=memory | Replaces one lane with 2 bytes of memory.
v128.load32_lane | fd:56 | memlane4 | addr v > v | | traps reads=memory | Replaces one lane with 4 bytes of memory.
v128.load64_lane | fd:57 | memlane8 | addr v > v | | traps reads=memory | Replaces one lane with 8 bytes of memory.
v128.store8_lane | fd:58 | memlane1 | addr v > | | traps writes=memory | Writes one 8-bit lane to memory.
v128.store16_lane | fd:59 | memlane2 | addr v > | | traps writes=memory | Writes one 16-bit lane to memory.
v128.store32_lane | fd:5a | memlane4 | addr v > | | traps writes=memory | Writes one 32-bit lane to memory.
v128.store64_lane | fd:5b | memlane8 | addr v > | | traps writes=memory | Writes one 64-bit lane to memory.
v128.load32_zero | fd:5c | mem4 | addr > v | | traps reads=memory | Reads 4 bytes into the first lane and clears the rest.
v128.load64_zero | fd:5d | mem8 | addr > v | | traps reads=memory | Reads 8 bytes into the first lane and clears the rest.
f32x4.demote_f64x2_zero | fd:5e | | v > v | | pure | Narrows two f64 lanes into the low f32 lanes and clears the rest.
f64x2.promote_low_f32x4 | fd:5f | | v > v | | pure | Widens the two low f32 lanes.
T.abs | i8x16=fd:60 i16x8=fd:80 i32x4=fd:a0 i64x2=fd:c0 f32x4=fd:e0 f64x2=fd:ec | | v > v | | pure | Takes the absolute value of each lane.
T.neg | i8x16=fd:61 i16x8=fd:81 i32x4=fd:a1 i64x2=fd:c1 f32x4=fd:e1 f64x2=fd:ed | | v > v | | pure | Negates each lane.
i8x16.popcnt | fd:62 | | v > v | | pure | Counts the one bits of each lane.
T.all_true | i8x16=fd:63 i16x8=fd:83 i32x4=fd:a3 i64x2=fd:c3 | | v > i32 | bits=1 | pure | Gives 1 if no lane is zero, otherwise 0.
T.bitmask | i8x16=fd:64 i16x8=fd:84 i32x4=fd:a4 i64x2=fd:c4 | | v > i32 | | pure | Gathers the top bit of each lane into an integer.
i8x16.narrow_i16x8_T | s=fd:65 u=fd:66 | | v v > v | | pure | Halves the width of the lanes of two vectors, clamping each to the signed (s) or unsigned (u) range.
i16x8.narrow_i32x4_T | s=fd:85 u=fd:86 | | v v > v | | pure | Halves the width of the lanes of two vectors, clamping each to the signed (s) or unsigned (u) range.
T.ceil | f32x4=fd:67 f64x2=fd:74 | | v > v | | pure | Rounds each lane up to a whole number.
T.floor | f32x4=fd:68 f64x2=fd:75 | | v > v | | pure | Rounds each lane down to a whole number.
T.trunc | f32x4=fd:69 f64x2=fd:7a | | v > v | | pure | Rounds each lane toward zero to a whole number.
T.nearest | f32x4=fd:6a f64x2=fd:94 | | v > v | | pure | Rounds each lane to the nearest whole number, ties to even.
T.shl | i8x16=fd:6b i16x8=fd:8b i32x4=fd:ab i64x2=fd:cb | | v i32 > v | | pure | Shifts each lane left.
T.shr_s | i8x16=fd:6c i16x8=fd:8c i32x4=fd:ac i64x2=fd:cc | | v i32 > v | | pure | Shifts each lane right, copying its sign bit.
T.shr_u | i8x16=fd:6d i16x8=fd:8d i32x4=fd:ad i64x2=fd:cd | | v i32 > v | | pure | Shifts each lane right, filling with zeros.
T.add | i8x16=fd:6e i16x8=fd:8e i32x4=fd:ae i64x2=fd:ce f32x4=fd:e4 f64x2=fd:f0 | | v v > v | commutative | pure | Adds lane by lane.
T.add_sat_s | i8x16=fd:6f i16x8=fd:8f | | v v > v | commutative | pure | Adds lane by lane, clamping to the signed range.
T.add_sat_u | i8x16=fd:70 i16x8=fd:90 | | v v > v | commutative | pure | Adds lane by lane, clamping to the unsigned range.
T.sub | i8x16=fd:71 i16x8=fd:91 i32x4=fd:b1 i64x2=fd:d1 f32x4=fd:e5 f64x2=fd:f1 | | v v > v | | pure | Subtracts lane by lane.
T.sub_sat_s | i8x16=fd:72 i16x8=fd:92 | | v v > v | | pure | Subtracts lane by lane, clamping to the signed range.
T.sub_sat_u | i8x16=fd:73 i16x8=fd:93 | | v v > v | | pure | Subtracts lane by lane, clamping to the unsigned range.
T.mul | i16x8=fd:95 i32x4=fd:b5 i64x2=fd:d5 f32x4=fd:e6 f64x2=fd:f2 | | v v > v | commutative | pure | Multiplies lane by lane.
T.min_s | i8x16=fd:76 i16x8=fd:96 i32x4=fd:b6 | | v v > v | commutative | pure | Takes the smaller of each pair of lanes, as signed integers.
T.min_u | i8x16=fd:77 i16x8=fd:97 i32x4=fd:b7 | | v v > v | commutative | pure | Takes the smaller of each pair of lanes, as unsigned integers.
T.max_s | i8x16=fd:78 i16x8=fd:98 i32x4=fd:b8 | | v v > v | commutative | pure | Takes the larger of each pair of lanes, as signed integers.
T.max_u | i8x16=fd:79 i16x8=fd:99 i32x4=fd:b9 | | v v > v | commutative | pure | Takes the larger of each pair of lanes, as unsigned integers.
T.avgr_u | i8x16=fd:7b i16x8=fd:9b | | v v > v | commutative | pure | Averages each pair of unsigned lanes, rounding up.
i16x8.extadd_pairwise_i8x16_T | s=fd:7c u=fd:7d | | v > v | | pure | Adds neighbouring signed (s) or unsigned (u) lanes into lanes twice as wide.
i32x4.extadd_pairwise_i16x8_T | s=fd:7e u=fd:7f | | v > v | | pure | Adds neighbouring signed (s) or unsigned (u) lanes into lanes twice as wide.
i16x8.q15mulr_sat_s | fd:82 | | v v > v | commutative | pure | Multiplies lanes as Q15 fixed-point numbers, rounding and clamping.
i16x8.extend_T_i8x16_s | low=fd:87 high=fd:88 | | v > v | | pure | Widens the T half of the lanes, extending their signs.
i16x8.extend_T_i8x16_u | low=fd:89 high=fd:8a | | v > v | | pure | Widens the T half of the lanes with zeros.
i32x4.extend_T_i16x8_s | low=fd:a7 high=fd:a8 | | v > v | | pure | Widens the T half of the lanes, extending their signs.
i32x4.extend_T_i16x8_u | low=fd:a9 high=fd:aa | | v > v | | pure | Widens the T half of the lanes with zeros.
i64x2.extend_T_i32x4_s | low=fd:c7 high=fd:c8 | | v > v | | pure | Widens the T half of the lanes, extending their signs.
i64x2.extend_T_i32x4_u | low=fd:c9 high=fd:ca | | v > v | | pure | Widens the T half of the lanes with zeros.
i16x8.extmul_T_i8x16_s | low=fd:9c high=fd:9d | | v v > v | commutative | pure | Multiplies the T half of the signed lanes into lanes twice as wide.
i16x8.extmul_T_i8x16_u | low=fd:9e high=fd:9f | | v v > v | commutative | pure | Multiplies the T half of the unsigned lanes into lanes twice as wide.
i32x4.extmul_T_i16x8_s | low=fd:bc high=fd:bd | | v v > v | commutative | pure | Multiplies the T half of the signed lanes into lanes twice as wide.
i32x4.extmul_T_i16x8_u | low=fd:be high=fd:bf | | v v > v | commutative | pure | Multiplies the T half of the unsigned lanes into lanes twice as wide.
i64x2.extmul_T_i32x4_s | low=fd:dc high=fd:dd | | v v > v | commutative | pure | Multiplies the T half of the signed lanes into lanes twice as wide.
i64x2.extmul_T_i32x4_u | low=fd:de high=fd:df | | v v > v | commutative | pure | Multiplies the T half of the unsigned lanes into lanes twice as wide.
i32x4.dot_i16x8_s | fd:ba | | v v > v | commutative | pure | Multiplies signed 16-bit lanes and adds neighbouring products.
T.sqrt | f32x4=fd:e3 f64x2=fd:ef | | v > v | | pure | Takes the square root of each lane.
T.div | f32x4=fd:e7 f64x2=fd:f3 | | v v > v | | pure | Divides lane by lane.
T.min | f32x4=fd:e8 f64x2=fd:f4 | | v v > v | commutative | pure | Takes the smaller of each pair of lanes, or NaN if either is NaN.
T.max | f32x4=fd:e9 f64x2=fd:f5 | | v v > v | commutative | pure | Takes the larger of each pair of lanes, or NaN if either is NaN.
T.pmin | f32x4=fd:ea f64x2=fd:f6 | | v v > v | | pure | Takes the second lane where it is less than the first, otherwise the first.
T.pmax | f32x4=fd:eb f64x2=fd:f7 | | v v > v | | pure | Takes the second lane where it is greater than the first, otherwise the first.
i32x4.trunc_sat_f32x4_T | s=fd:f8 u=fd:f9 | | v > v | | pure | Converts each lane to a signed (s) or unsigned (u) integer, clamping; NaN gives 0.
f32x4.convert_i32x4_T | s=fd:fa u=fd:fb | | v > v | | pure | Converts each signed (s) or unsigned (u) lane to the nearest float.
i32x4.trunc_sat_f64x2_T_zero | s=fd:fc u=fd:fd | | v > v | | pure | Converts two f64 lanes to signed (s) or unsigned (u) integers, clamping, and clears the high lanes.
f64x2.convert_low_i32x4_T | s=fd:fe u=fd:ff | | v > v | | pure | Converts the two low signed (s) or unsigned (u) lanes to floats.

@relaxed-simd
i8x16.relaxed_swizzle | fd:100 | | v v > v | | pure | Like swizzle, but the result for an index above 15 depends on the machine.
i32x4.relaxed_trunc_f32x4_T | s=fd:101 u=fd:102 | | v > v | | pure | Converts each lane to an integer; for NaN or out of range the result depends on the machine.
i32x4.relaxed_trunc_f64x2_T_zero | s=fd:103 u=fd:104 | | v > v | | pure | Converts two f64 lanes to integers and clears the rest; out of range, the result depends on the machine.
T.relaxed_madd | f32x4=fd:105 f64x2=fd:107 | | v v v > v | | pure | Computes a * b + c in each lane, fused or not as the machine prefers.
T.relaxed_nmadd | f32x4=fd:106 f64x2=fd:108 | | v v v > v | | pure | Computes -(a * b) + c in each lane, fused or not as the machine prefers.
T.relaxed_laneselect | i8x16=fd:109 i16x8=fd:10a i32x4=fd:10b i64x2=fd:10c | | v v v > v | | pure | Like bitselect, but a mask lane that mixes ones and zeros depends on the machine.
T.relaxed_min | f32x4=fd:10d f64x2=fd:10f | | v v > v | | pure | Takes the smaller of each pair of lanes; NaN and signed zeros depend on the machine.
T.relaxed_max | f32x4=fd:10e f64x2=fd:110 | | v v > v | | pure | Takes the larger of each pair of lanes; NaN and signed zeros depend on the machine.
i16x8.relaxed_q15mulr_s | fd:111 | | v v > v | | pure | Multiplies lanes as Q15 fixed-point numbers; overflow depends on the machine.
i16x8.relaxed_dot_i8x16_i7x16_s | fd:112 | | v v > v | | pure | Multiplies 8-bit by 7-bit lanes and adds neighbouring products.
i32x4.relaxed_dot_i8x16_i7x16_add_s | fd:113 | | v v v > v | | pure | Multiplies 8-bit by 7-bit lanes and adds each four products to a lane of the third vector.

@threads
memory.atomic.notify | fe:00 | mem4 | addr i32 > i32 | | traps atomic | Wakes up to a number of threads that wait on an address; gives how many woke.
memory.atomic.wait32 | fe:01 | mem4 | addr i32 i64 > i32 | | traps atomic | Sleeps while an address holds a value, up to a time-out in nanoseconds: 0 woken, 1 not equal, 2 timed out.
memory.atomic.wait64 | fe:02 | mem8 | addr i64 i64 > i32 | | traps atomic | Sleeps while an address holds a value, up to a time-out in nanoseconds: 0 woken, 1 not equal, 2 timed out.
atomic.fence | fe:03 | fence | > | | atomic | Orders the memory accesses before it ahead of those after it.
i32.atomic.load | fe:10 | mem4 | addr > i32 | | traps atomic | Reads 4 bytes atomically.
i64.atomic.load | fe:11 | mem8 | addr > i64 | | traps atomic | Reads 8 bytes atomically.
T.atomic.load8_u | i32=fe:12 i64=fe:14 | mem1 | addr > T | | traps atomic | Reads 1 byte atomically and extends it with zeros.
T.atomic.load16_u | i32=fe:13 i64=fe:15 | mem2 | addr > T | | traps atomic | Reads 2 bytes atomically and extends them with zeros.
i64.atomic.load32_u | fe:16 | mem4 | addr > i64 | | traps atomic | Reads 4 bytes atomically and extends them with zeros.
i32.atomic.store | fe:17 | mem4 | addr i32 > | | traps atomic writes=memory | Writes 4 bytes atomically.
i64.atomic.store | fe:18 | mem8 | addr i64 > | | traps atomic writes=memory | Writes 8 bytes atomically.
T.atomic.store8 | i32=fe:19 i64=fe:1b | mem1 | addr T > | | traps atomic writes=memory | Writes the lowest byte atomically.
T.atomic.store16 | i32=fe:1a i64=fe:1c | mem2 | addr T > | | traps atomic writes=memory | Writes the lowest 2 bytes atomically.
i64.atomic.store32 | fe:1d | mem4 | addr i64 > | | traps atomic writes=memory | Writes the lowest 4 bytes atomically.
i32.atomic.rmw.T | add=fe:1e sub=fe:25 and=fe:2c or=fe:33 xor=fe:3a xchg=fe:41 | mem4 | addr i32 > i32 | | traps atomic writes=memory | Applies T to 4 bytes of memory atomically, and gives their old value.
i64.atomic.rmw.T | add=fe:1f sub=fe:26 and=fe:2d or=fe:34 xor=fe:3b xchg=fe:42 | mem8 | addr i64 > i64 | | traps atomic writes=memory | Applies T to 8 bytes of memory atomically, and gives their old value.
i32.atomic.rmw8.T_u | add=fe:20 sub=fe:27 and=fe:2e or=fe:35 xor=fe:3c xchg=fe:43 | mem1 | addr i32 > i32 | | traps atomic writes=memory | Applies T to 1 byte of memory atomically, and gives its old value.
i32.atomic.rmw16.T_u | add=fe:21 sub=fe:28 and=fe:2f or=fe:36 xor=fe:3d xchg=fe:44 | mem2 | addr i32 > i32 | | traps atomic writes=memory | Applies T to 2 bytes of memory atomically, and gives their old value.
i64.atomic.rmw8.T_u | add=fe:22 sub=fe:29 and=fe:30 or=fe:37 xor=fe:3e xchg=fe:45 | mem1 | addr i64 > i64 | | traps atomic writes=memory | Applies T to 1 byte of memory atomically, and gives its old value.
i64.atomic.rmw16.T_u | add=fe:23 sub=fe:2a and=fe:31 or=fe:38 xor=fe:3f xchg=fe:46 | mem2 | addr i64 > i64 | | traps atomic writes=memory | Applies T to 2 bytes of memory atomically, and gives their old value.
i64.atomic.rmw32.T_u | add=fe:24 sub=fe:2b and=fe:32 or=fe:39 xor=fe:40 xchg=fe:47 | mem4 | addr i64 > i64 | | traps atomic writes=memory | Applies T to 4 bytes of memory atomically, and gives their old value.
i32.atomic.rmw.cmpxchg | fe:48 | mem4 | addr i32 i32 > i32 | | traps atomic writes=memory | Replaces 4 bytes atomically if they hold the expected value, and gives their old value.
i64.atomic.rmw.cmpxchg | fe:49 | mem8 | addr i64 i64 > i64 | | traps atomic writes=memory | Replaces 8 bytes atomically if they hold the expected value, and gives their old value.
T.atomic.rmw8.cmpxchg_u | i32=fe:4a i64=fe:4c | mem1 | addr T T > T | | traps atomic writes=memory | Replaces 1 byte atomically if it holds the expected value, and gives its old value.
T.atomic.rmw16.cmpxchg_u | i32=fe:4b i64=fe:4d | mem2 | addr T T > T | | traps atomic writes=memory | Replaces 2 bytes atomically if they hold the expected value, and gives their old value.
i64.atomic.rmw32.cmpxchg_u | fe:4e | mem4 | addr i64 i64 > i64 | | traps atomic writes=memory | Replaces 4 bytes atomically if they hold the expected value, and gives their old value.
"""
