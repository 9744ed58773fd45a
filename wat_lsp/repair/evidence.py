"""The one table of what speaks for or against a repair, and how much.

A repair rests on the *slip* that it undoes, and on any number of *signs* and *oddities* in the
text. Its cost is the sum of their levels, and the cheapest repair wins. A bare number cannot be
added to `Evidence`, so whatever decides a ranking has its name here. docs/developers/repairs.md
says how to print the evidence for an error, and how to find out whether a row earns its place.
"""

from __future__ import annotations

from typing import Final

# Each unit makes a repair about half as likely. A negative level speaks for the repair.
NEUTRAL: Final = 0.0
TIE: Final = 0.125  # orders what is otherwise as likely
WEAK: Final = 1.0
FAIR: Final = 2.0
CLEAR: Final = 3.0
STRONG: Final = 5.0
DECISIVE: Final = 10.0
IMPOSSIBLE: Final = 1_000.0

# A repair is preferred only if every other program that passes costs this much more.
MARGIN: Final = CLEAR
# A repair that costs this much more than the best is neither tried nor offered.
HORIZON: Final = STRONG
# If even the best repair costs more than this, the error stays as the checker gave it.
DOUBT: Final = STRONG


class Evidence:
    """A sum of rows of the table, each with the number of times that it counts."""

    __slots__ = ("cost", "terms")

    def __init__(self, terms: tuple[tuple[Weight, int], ...] = (), cost: float = 0) -> None:
        self.terms = terms
        self.cost = cost

    def __add__(self, other: Evidence) -> Evidence:
        if not other.terms:
            return self
        return Evidence(self.terms + other.terms, self.cost + other.cost)

    def times(self, count: int) -> Evidence:
        if not count:
            return NO_EVIDENCE
        return Evidence(tuple((row, own * count) for row, own in self.terms), self.cost * count)

    def when(self, condition: bool) -> Evidence:
        return self if condition else NO_EVIDENCE

    @property
    def is_guess(self) -> bool:
        return any(row.makes_a_guess for row, _ in self.terms)

    @property
    def shows_surplus(self) -> bool:
        return any(row.is_of_surplus for row, _ in self.terms)

    def has(self, row: Weight) -> bool:
        return any(own is row for own, _ in self.terms)


class Weight(Evidence):
    """A row of the table. A repair that rests on a guess is offered, but never preferred.

    A slip with `surplus` shows by itself that some words are too many, as a repetition does.
    """

    def __init__(self, level: float, says: str, guess: bool = False, surplus: bool = False) -> None:
        super().__init__(((self, 1),), level)
        self.says = says
        self.makes_a_guess = guess
        self.is_of_surplus = surplus
        self.name = ""

    def __set_name__(self, table: type, name: str) -> None:
        self.name = f"{table.__name__}.{name}"


NO_EVIDENCE: Final = Evidence()


def cost_of(choice: tuple[Evidence, object]) -> float:
    """Returns the key that sorts choices, each paired with its evidence, likeliest first."""
    return choice[0].cost


class Slip:
    """The slips that the search knows. A level says how rare the slip is."""

    # No slip: the author has not got there yet. A repair has to be likelier than that.
    NOT_CLOSED_YET = Weight(NEUTRAL, "what is open is still being typed", guess=True)
    NOT_WRITTEN_YET = Weight(CLEAR, "the rest of the code is not written yet", guess=True)
    NOT_DECLARED_YET = Weight(FAIR, "a function, global or memory is not written yet", guess=True)

    # Quotes, comments and brackets
    QUOTE_MISSING = Weight(WEAK, "a string lacks a quote")
    COMMENT_UNCLOSED = Weight(WEAK, "a block comment lacks its end")
    LONG_COMMENT_UNCLOSED = Weight(STRONG, "a comment that shows code lacks its end", guess=True)
    FOREIGN_COMMENT = Weight(NEUTRAL, "a comment is written as in another language")
    WRONG_BRACKET = Weight(WEAK, "a bracket, brace or 9 stands for a parenthesis")
    ZERO_FOR_CLOSE = Weight(CLEAR, "a 0 stands for `)`")

    # Parentheses and `end`. Oddity.SLIP counts beside each of these.
    CLOSE_MISSING = Weight(NEUTRAL, "a `)` is missing")
    CLOSE_EXTRA = Weight(NEUTRAL, "a `)` is one too many")
    OPEN_MISSING = Weight(NEUTRAL, "a `(` is missing")
    OPEN_EXTRA = Weight(NEUTRAL, "a `(` is one too many")
    END_MISSING = Weight(NEUTRAL, "an `end` is missing")
    ELSE_MISSING = Weight(WEAK, "an `else` is missing")
    ARM_MISSING = Weight(NEUTRAL, "a `(then` or `(else` is missing")
    WORD_EXTRA = Weight(NEUTRAL, "an `end`, `else` or `then` is one too many", surplus=True)
    OPENER_MISSING = Weight(-FAIR, "lines are indented as a body that nothing opens", guess=True)
    CLOSE_FOR_END = Weight(WEAK, "a `)` stands for `end`")
    BOTH_ARMS_BARE = Weight(FAIR, "an `if` is written `(if condition first second)`")

    # Other languages and old drafts
    HABIT = Weight(-DECISIVE, "the text has a form that is known from elsewhere", surplus=True)

    # Words
    DOLLAR_MISSING = Weight(NEUTRAL, "a declared name lacks its `$`")
    DOLLAR_MISSING_IN_DECLARATION = Weight(FAIR, "a new name lacks its `$`")
    NAME_AS_STRING = Weight(FAIR, "a name is written as a string")
    TRAILING_PUNCTUATION = Weight(NEUTRAL, "punctuation follows a word")
    KEYWORD_MISSPELLED = Weight(NEUTRAL, "a keyword is misspelled")
    FOREIGN_KEYWORD = Weight(WEAK, "a keyword comes from another language")
    INSTRUCTION_MISSPELLED = Weight(TIE, "an instruction is misspelled")
    FOREIGN_INSTRUCTION = Weight(-FAIR, "an instruction has the name that other languages give it")
    INSTRUCTION_SPLIT = Weight(NEUTRAL, "a space stands inside an instruction's name")
    FOREIGN_NUMBER = Weight(WEAK, "a number is written as in another language")
    FRACTION_IN_INTEGER = Weight(CLEAR, "an integer has a fraction", guess=True)
    CONSTANT_OF_OTHER_TYPE = Weight(FAIR, "a number follows the `const` of another type")
    MEMORY_ARGUMENT_MISWRITTEN = Weight(NEUTRAL, "`offset=` or `align=` is miswritten or misplaced")
    BARE_OPERAND = Weight(WEAK, "a name or number stands for the instruction that gives it")
    BARE_LOCAL_INDEX = Weight(FAIR, "a number stands for `local.get`")
    IMMEDIATE_MISSING = Weight(CLEAR, "an instruction lacks its immediate", guess=True)
    WORD_REPEATED = Weight(WEAK, "a word is repeated, or is only punctuation", surplus=True)
    STRAY_WORD = Weight(STRONG, "a word does not belong", guess=True)
    STRAY_IN_HEADER = Weight(CLEAR, "a header has something that does not belong", guess=True)
    SPACE_MISSING = Weight(WEAK, "two words run together")
    QUOTES_MISSING = Weight(WEAK, "a string has no double quotes")
    NAMES_SHARE_A_CLAUSE = Weight(WEAK, "one clause declares several names")
    CLAUSE_OUT_OF_ORDER = Weight(WEAK, "a clause comes too late")
    TYPE_MISSING = Weight(WEAK, "a declaration lacks its type")
    PARSER_SUGGESTION = Weight(WEAK, "the parser or the checker says what was meant")
    ALIGNMENT_UNNATURAL = Weight(FAIR, "the natural alignment was meant", guess=True)
    WRONG_EXTENSION = Weight(WEAK, "a `get` has or lacks `_s` or `_u` against its field's type")

    # Names
    USE_MISSPELLED = Weight(NEUTRAL, "a name is misspelled where it is used")
    DECLARATION_MISSPELLED = Weight(NEUTRAL, "a name is misspelled where it is declared")
    LOCAL_UNNAMED = Weight(WEAK, "a local or parameter lacks its name")
    ITEM_UNNAMED = Weight(FAIR, "an item or a block lacks its name")
    NAME_COPIED = Weight(WEAK, "a declaration has the name of the one that it was copied from")
    LOCAL_FOR_GLOBAL = Weight(NEUTRAL, "`local.` and `global.` are confused")
    KIND_OF_EXPORT = Weight(NEUTRAL, "an export names another kind of item than it exports")
    DECLARED_TWICE = Weight(CLEAR, "a declaration is written twice", guess=True, surplus=True)
    NAMED_TWICE = Weight(STRONG, "two declarations share a name", guess=True)
    NAMES_ONLY_IN_TYPE = Weight(-FAIR, "the parameter is named only in the function's type")

    # Declarations
    LOCAL_UNDECLARED = Weight(FAIR, "a local is not declared", guess=True)
    PARAMETER_UNDECLARED = Weight(FAIR, "a parameter is not declared", guess=True)
    MUT_MISSING = Weight(WEAK, "something that is written to lacks `mut`")
    INLINE_SIGNATURE_WRONG = Weight(WEAK, "an inline signature disagrees with its type")
    NAMED_TYPE_WRONG = Weight(FAIR, "a type disagrees with an inline signature")
    TYPE_USE_MISSING = Weight(-FAIR, "a function has a type's signature, but does not name it")

    # Against what is known
    NOT_AS_IN_WASI = Weight(-STRONG, "an import has another signature than WASI gives it")
    NOT_AS_IN_TABLE = Weight(-WEAK, "an indirect call has the signature of nothing in its table")

    # A value of the wrong type
    WRONG_WIDTH = Weight(WEAK, "an instruction is that of another type")
    WRONG_CONSTANTS = Weight(CLEAR, "several constants have the wrong type")
    WRONG_DECLARED_TYPE = Weight(WEAK, "a variable, field, parameter or result has the wrong type")
    LOCAL_NOT_NULLABLE = Weight(CLEAR, "a local that is read before it is set should be nullable")
    WRONG_CAST = Weight(WEAK, "a cast or `ref.null` names the wrong type")
    OPERANDS_SWAPPED = Weight(WEAK, "two operands are in reverse order")
    CONVERSION_MISSING = Weight(CLEAR, "a conversion is missing", guess=True)
    TAIL_CALL_RESULTS_DIFFER = Weight(WEAK, "a function and its tail call declare other results")
    LABEL_RESULTS_DIFFER = Weight(WEAK, "a block declares other results than a branch carries")

    # Too many or too few values
    RESULT_MISSING = Weight(WEAK, "a function or block does not declare its result")
    RESULT_EXTRA = Weight(FAIR, "a function or block declares a result that it does not give")
    RESULTS_MISCOUNTED = Weight(CLEAR, "a function or block declares too many or too few results")
    PARAMETER_MISSING = Weight(FAIR, "a callee lacks a parameter")
    PARAMETER_EXTRA = Weight(CLEAR, "a callee has a parameter too many")
    BLOCK_PARAMETER_MISSING = Weight(WEAK, "a block takes values from outside, and does not say so")
    BLOCK_SIGNATURE_MISSING = Weight(CLEAR, "a block declares neither what it takes nor gives")
    OPERAND_REPEATED = Weight(NEUTRAL, "a folded instruction has an operand twice", surplus=True)
    OPERAND_EXTRA = Weight(FAIR, "a folded instruction has an operand too many", guess=True)
    OPERAND_MISSING = Weight(FAIR, "a folded instruction lacks an operand", guess=True)
    ADDRESS_IN_TWO_PARTS = Weight(FAIR, "the parts of an address are not added", guess=True)
    STEP_NOT_ADDED = Weight(NEUTRAL, "a variable and its step are not added", guess=True)
    CODE_REPEATED = Weight(WEAK, "code is written twice", guess=True, surplus=True)
    VALUE_EXTRA = Weight(CLEAR, "code leaves a value that nothing needs", guess=True)
    VALUE_MISSING = Weight(CLEAR, "the code that gives a value is missing", guess=True)
    DROP_MISSING = Weight(FAIR, "a value is not dropped", guess=True)
    DROP_EXTRA = Weight(FAIR, "a `drop` is one too many", guess=True, surplus=True)
    UNREACHABLE_MISSING = Weight(FAIR, "code after a block is never reached", guess=True)
    ELSE_ARM_MISSING = Weight(CLEAR, "an `if` with a result has one arm", guess=True)
    TEE_FOR_SET = Weight(WEAK, "`local.tee` stands for `local.set`")
    SET_FOR_TEE = Weight(WEAK, "`local.set` stands for `local.tee`")
    GET_AND_SET_CONFUSED = Weight(WEAK, "a variable's `get` and `set` are confused")
    EQ_FOR_EQZ = Weight(FAIR, "`eq` stands for `eqz`")
    BR_IF_FOR_BR = Weight(FAIR, "`br_if` stands for `br`", guess=True)


class Sign:
    """What the text shows for or against one repair."""

    # What a trial finds. Each error that is left would take a slip of its own.
    MENDS_AN_ERROR = Weight(-STRONG, "it mends an error")
    REVEALS_AN_ERROR = Weight(STRONG, "it brings an error to light")

    # For any slip
    TOO_LITTLE_EVIDENCE = Weight(NEUTRAL, "too little else speaks for it", guess=True)
    DELETES = Weight(FAIR, "it deletes what the author wrote", guess=True)
    RIGHT_BY_ITSELF = Weight(CLEAR, "it changes code that shows no sign of the slip", guess=True)
    MADE_UP_TYPE = Weight(NEUTRAL, "other types would fit too", guess=True)
    MADE_UP_VALUE = Weight(NEUTRAL, "other values would fit too", guess=True)

    # That a function is not finished
    BODY_IS_EMPTY = Weight(-FAIR, "the function has no code")
    LOCAL_NOT_USED_YET = Weight(-FAIR, "a local is declared, and nothing uses it")
    PARAMETER_NOT_USED_YET = Weight(-WEAK, "nothing uses a parameter")
    ENDS_WITH_A_FETCH = Weight(-FAIR, "flat code ends by fetching a value")
    STATEMENT_MAY_GO_ON = Weight(NEUTRAL, "no parentheses show that the last statement is whole")
    LOOP_NOT_REPEATED_YET = Weight(NEUTRAL, "nothing branches to the loop that the code stops in")
    BODY_NOT_INDENTED = Weight(FAIR, "the indentation does not show that a body goes on")
    SEVERAL_VALUES_WAIT = Weight(-WEAK, "several values are left over")
    CLOSER_STANDS_APART = Weight(NEUTRAL, "the `)` is on a line of its own, below where one types")

    # The author's style
    RARER_TYPE = Weight(TIE, "the field uses another number type more often")
    WORD_NOT_IN_FIELD = Weight(TIE, "the field does not use this word")
    RARER_SIGNEDNESS = Weight(TIE, "the code around has more of the other of `_s` and `_u`")

    # Spelling
    TYPO = Weight(WEAK, "the words differ by a key")
    FURTHER_TYPO = Weight(FAIR, "they differ by another key")
    IS_A_KEYWORD = Weight(STRONG, "the word is a keyword as it stands")
    QUOTES_A_NAME = Weight(NEUTRAL, "the word is a name as it stands", guess=True)
    REMOVES_A_DECLARED_NAME = Weight(NEUTRAL, "the word that goes is declared", guess=True)
    CODE_IN_STRING = Weight(CLEAR, "a string would hold code or half a pair of parentheses")
    CODE_IN_COMMENT = Weight(NEUTRAL, "the comment would hold what may be code", guess=True)

    # Names
    DECLARATION_UNUSED = Weight(-FAIR, "nothing else uses the declaration")
    LONG_NAME = Weight(-WEAK, "the name is too long to be so near by chance")
    NAMES_OF_A_SERIES = Weight(WEAK, "names such as `$t1` and `$t2` are often two things")
    ONE_OF_A_FAMILY = Weight(CLEAR, "it may be the next of some items with like names", guess=True)
    UNUSED_LIKE_ITS_FAMILY = Weight(FAIR, "among several like names, being unused says little")
    COPIES_ITS_NAMESAKE = Weight(CLEAR, "a variable would be copied to itself", guess=True)
    MEANT_SO_ELSEWHERE = Weight(CLEAR, "other functions use it as it is written", guess=True)
    ONE_LETTER_NAME = Weight(WEAK, "any name of one letter is near any other", guess=True)
    SAME_SLIP_AGAIN = Weight(WEAK, "the slip would have been made at another use too")
    SPELLED_RIGHT_ELSEWHERE = Weight(WEAK, "other uses spell the name right", guess=True)
    CHANGES_SEVERAL_USES = Weight(WEAK, "several uses agree with each other", guess=True)
    NAME_STANDS_ELSEWHERE = Weight(-TIE, "an export or a comment spells the name as its uses do")
    SECOND_OF_TWO = Weight(-TIE, "a copy comes after its original")
    LINKED_UNDER_THAT_NAME = Weight(-FAIR, "the item is exported or imported under that name")
    EXPORTED_OTHERWISE = Weight(TIE, "the item is exported, and so needs no use")
    CALLS_ITSELF = Weight(FAIR, "the function would call itself")
    LABEL_ON_IF = Weight(WEAK, "an `if` seldom has a label")
    READ_BEFORE_WRITTEN = Weight(WEAK, "a local is seldom read before it is written")
    NEVER_READ_OR_WRITTEN = Weight(FAIR, "a local is seldom only read, or only written")
    WRITTEN_BEFORE_READ = Weight(CLEAR, "a parameter is seldom written before it is read")
    PARAMETER_WRITTEN = Weight(WEAK, "a parameter is seldom written")

    # Types and values
    SEEN_BY_THE_HOST = Weight(NEUTRAL, "the type is that of an import or an export", guess=True)
    TYPE_IS_USUAL = Weight(CLEAR, "nothing shows that the host's type is a slip")
    LEAVES_DEAD_CODE = Weight(CLEAR, "the code after it would never run")
    OTHER_SIGNEDNESS = Weight(WEAK, "the instruction would also change between `_s` and `_u`")
    CONVERTS_A_CONSTANT = Weight(FAIR, "nobody converts a constant")
    OPERANDS_MISCOUNTED = Weight(FAIR, "the folded instruction has too many or too few operands")
    MENDS_THE_COUNT = Weight(-FAIR, "it gives a folded instruction as many operands as it takes")
    ONE_OPERAND_SHORT = Weight(-TIE, "it takes just the operands that are written")
    SHOWS_AS_A_WRONG_TYPE = Weight(FAIR, "the error is a wrong type, and this mends a count")
    CODE_AFTER_THE_VALUE = Weight(CLEAR, "more code follows the value that would be the result")
    SEVERAL_RESULTS = Weight(WEAK, "several results are rare", guess=True)
    RETURNS_A_VALUE = Weight(STRONG, "a `return` elsewhere gives a value")
    DROPS_IN_OTHER_ARM = Weight(FAIR, "the else arm would have to drop the parameters", guess=True)
    STATEMENT_BETWEEN = Weight(FAIR, "a whole statement lies between it and the error")
    FOLDED_STATEMENT = Weight(WEAK, "the instruction is folded as a statement of its own")
    SEEN_FROM_OUTSIDE = Weight(TIE, "the signature is judged by its use, not by its own code")
    NEVER_GIVEN = Weight(-FAIR, "the block's code never reaches its end, and so gives no result")
    ENTRY_HAS_NO_RESULT = Weight(-STRONG, "the function is `_start`, which has no result")
    VALUE_OF_A_BLOCK = Weight(WEAK, "a block that declares a result is seldom meant to be dropped")
    VALUE_WITHOUT_EFFECT = Weight(CLEAR, "nobody computes a value only to drop it")
    REMOVES_MORE_THAN_A_CONSTANT = Weight(WEAK, "what goes is more than a constant")
    MAY_LACK_ITS_VALUE = Weight(FAIR, "the branch's one operand may be its condition")

    # The nesting
    NESTING_IS_BROKEN = Weight(WEAK, "the text cannot be read without some such repair")
    NESTING_PARSES = Weight(CLEAR, "the text can be read as it is")
    LESS_ODD = Weight(-WEAK, "the text is fairly less odd afterwards")
    PLACE_NOT_SHOWN = Weight(NEUTRAL, "the indentation does not show the place", guess=True)
    SEARCH_CUT_SHORT = Weight(NEUTRAL, "not every place was tried or kept", guess=True)


class Oddity:
    """What the search of the nesting charges as it walks, for an edit or for the text as it is."""

    # An edit
    SLIP = Weight(DECISIVE, "the nesting has a slip")
    CLOSE_MOVED = Weight(CLEAR, "a `)` is missing in one place and extra in another")
    BLOCK_LACKS_BOTH = Weight(STRONG, "a block seldom lacks both parentheses, and often its `end`")
    WORD_NOT_REPEATED = Weight(WEAK, "the word that goes does not repeat the one before it")
    OPEN_HAS_A_KEYWORD = Weight(WEAK, "the `(` that goes has its keyword")
    OPEN_IS_CLOSED_AT_ONCE = Weight(FAIR, "the `(` that goes has its `)` just after it")
    BLOCK_ENDS_MID_LINE = Weight(FAIR, "a block would end in the middle of a line")
    NO_GAP_FOR_THE_END = Weight(WEAK, "nothing in the layout shows that a block ends here")

    # The text
    UNGRAMMATICAL = Weight(IMPOSSIBLE, "the grammar rejects it")
    WRONG_LABEL = Weight(DECISIVE, "a branch or an `end` names a label that is not open")
    OPERAND_TOO_MANY = Weight(STRONG, "a folded instruction has too many operands")
    STATEMENT_AS_OPERAND = Weight(STRONG, "an operand leaves no value")
    WRONG_HEIGHT = Weight(STRONG, "the stack has too many or too few values")
    DEAD_CODE = Weight(CLEAR, "code follows a branch that is always taken")
    CODE_AFTER_THE_LOOP = Weight(FAIR, "a flat loop or its block goes on after the branch back")
    EMPTY_BLOCK = Weight(CLEAR, "a block or an arm is empty")
    PARTLY_FOLDED = Weight(FAIR, "a folded instruction has only some of its operands")
    NO_OPERANDS = Weight(WEAK, "a folded instruction has none of its operands")
    FORMS_MIXED = Weight(WEAK, "flat and folded code follow each other")
    OUTDENTED = Weight(STRONG, "a line is indented no further than what holds it")
    MISALIGNED = Weight(CLEAR, "a line is indented against its place")
    SHARES_A_LINE = Weight(WEAK, "an instruction follows another on its line")
    BREAKS_THE_COLUMN = Weight(FAIR, "a statement shares a line, after others that had their own")
