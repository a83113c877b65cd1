/* What each command, word and mark of a formula means. */
#include "maths/tokens.h"

#include "base/utf8.h"

/* Each spelling has a space on either side. */
struct entry {
    const char *spellings;
    tm_token token;
};

#define AS(spelling, ...)                                                                          \
    { {spelling, sizeof(spelling) - 1}, __VA_ARGS__ }
#define GREEK(name, others)                                                                        \
    { " " name " " others, AS("\\" name, TK_SYMBOL) }
#define FUNCTION(name, others, tag)                                                                \
    { " " name " " others, AS("\\" name, TK_FUNCTION, tag) }
#define UNIT(number, name, others)                                                                 \
    { " " name " " others, AS(name, TK_WORD, TM_WORD_UNIT, .amount = (number)) }
#define SCALE(name, power)                                                                         \
    { " " name " " name "s ", AS(name, TK_WORD, TM_WORD_SCALE, .amount = (power)) }
#define COUNT(name, digits)                                                                        \
    { " " name " ", AS(digits, TK_NUMBER) }

/* These are also read without a backslash, as in "sqrt(2)" and "pi/2". The commonest come first. */
static const struct entry names[] = {
    {" sqrt ", AS("\\sqrt", TK_ROOT)},
    {" pi ", AS("\\pi", TK_SYMBOL)},
    {" infty infinity inf ", AS("\\infty", TK_INFINITY)},
    {" pmod mod bmod modulo ", AS("\\pmod", TK_MODULO)},
    FUNCTION("sin", "", TM_SIN),
    FUNCTION("cos", "", TM_COS),
    FUNCTION("tan", "tg ", TM_TAN),
    FUNCTION("cot", "ctg ", TM_COT),
    FUNCTION("sec", "", TM_SEC),
    FUNCTION("csc", "cosec ", TM_CSC),
    FUNCTION("arcsin", "asin ", TM_ARCSIN),
    FUNCTION("arccos", "acos ", TM_ARCCOS),
    FUNCTION("arctan", "atan ", TM_ARCTAN),
    FUNCTION("sinh", "", TM_SINH),
    FUNCTION("cosh", "", TM_COSH),
    FUNCTION("tanh", "", TM_TANH),
    FUNCTION("exp", "", TM_EXP),
    FUNCTION("ln", "", TM_LN),
    FUNCTION("log", "lg ", TM_LOG),
    FUNCTION("abs", "", TM_ABS),
    FUNCTION("floor", "", TM_ROUND_DOWN),
    FUNCTION("ceil", "", TM_ROUND_UP),
    FUNCTION("min", "", TM_MIN),
    FUNCTION("max", "", TM_MAX),
    GREEK("alpha", ""),
    GREEK("beta", ""),
    GREEK("gamma", ""),
    GREEK("theta", "vartheta "),
    GREEK("lambda", ""),
    GREEK("omega", ""),
    {0},
};

static const struct entry commands[] = {
    {" frac dfrac tfrac cfrac nicefrac sfrac ", AS("\\frac", TK_FRACTION)},
    {" left right quad qquad displaystyle textstyle big Big bigg Bigg bigl bigr Bigl Bigr biggl "
     "biggr middle limits bf rm it large Large thinspace space euro pounds ",
     AS("", TK_LAYOUT)},
    {" text mbox mathrm textbf textrm textit textsf texttt textnormal hbox operatorname emph ",
     AS("", TK_STYLE, true)},
    {" mathbf boldsymbol bm mathit mathsf mathtt boxed fbox underline ", AS("", TK_STYLE, false)},
    {" circ degree textdegree ", AS("\\circ", TK_DEGREE)},
    {" cdot times ast ", AS("\\cdot", TK_TIMES)},
    {" div ", AS("/", TK_DIVIDE)},
    {" over ", AS("\\over", TK_OVER)},
    {" binom dbinom tbinom ", AS("\\binom", TK_BINOMIAL)},
    {" pm ", AS("\\pm", TK_SIGN, 'p')},
    {" mp ", AS("\\mp", TK_SIGN, 'm')},
    {" cup bigcup ", AS("\\cup", TK_SET_JOIN, '|')},
    {" cap ", AS("\\cap", TK_SET_JOIN, '&')},
    {" setminus backslash ", AS("\\setminus", TK_SET_JOIN, '-')},
    {" emptyset varnothing ", AS("\\emptyset", TK_EMPTY)},
    {" le leq leqslant ", AS("\\le", TK_RELATION, TM_AT_MOST)},
    {" ge geq geqslant ", AS("\\ge", TK_RELATION, TM_AT_LEAST)},
    {" lt ", AS("<", TK_RELATION, TM_LESS)},
    {" gt ", AS(">", TK_RELATION, TM_GREATER)},
    {" ne neq ", AS("\\ne", TK_RELATION, TM_UNEQUAL)},
    {" in ", AS("\\in", TK_RELATION, TM_MEMBER)},
    {" approx simeq ", AS("\\approx", TK_RELATION, TM_ROUGHLY)},
    {" equiv ", AS("=", TK_RELATION, TM_EQUAL)},
    {" lfloor ", AS("\\lfloor", TK_OPEN, TM_FLOOR)},
    {" rfloor ", AS("\\rfloor", TK_CLOSE, TM_FLOOR)},
    {" lceil ", AS("\\lceil", TK_OPEN, TM_CEILING)},
    {" rceil ", AS("\\rceil", TK_CLOSE, TM_CEILING)},
    {" langle ", AS("(", TK_OPEN, TM_ROUND)},
    {" rangle ", AS(")", TK_CLOSE, TM_ROUND)},
    {" lbrack ", AS("[", TK_OPEN, TM_SQUARE)},
    {" rbrack ", AS("]", TK_CLOSE, TM_SQUARE)},
    {" lbrace ", AS("\\{", TK_OPEN, TM_CURLY)},
    {" rbrace ", AS("\\}", TK_CLOSE, TM_CURLY)},
    {" vert lvert rvert mid ", AS("|", TK_BAR)},
    {" colon ", AS(":", TK_COLON)},
    {" lor vee ", AS("or", TK_SEPARATOR, '|')},
    {" land wedge ", AS("and", TK_SEPARATOR, '&')},
    {" forall ", AS("where", TK_CONDITION)},
    {" angle measuredangle ", AS("\\angle", TK_ANGLE)},
    {" ldots dots cdots ", AS("...", TK_UNKNOWN)},
    GREEK("delta", ""),
    GREEK("epsilon", "varepsilon "),
    GREEK("zeta", ""),
    GREEK("eta", ""),
    GREEK("kappa", ""),
    GREEK("mu", ""),
    GREEK("nu", ""),
    GREEK("xi", ""),
    GREEK("rho", ""),
    GREEK("sigma", ""),
    GREEK("tau", ""),
    GREEK("phi", "varphi "),
    GREEK("chi", ""),
    GREEK("psi", ""),
    GREEK("ell", ""),
    GREEK("hbar", ""),
    GREEK("Delta", ""),
    {" Omega ", AS("\\Omega", TK_WORD)}, /* nearly always ohms */
    {" AA ", AS("\\AA", TK_WORD)},
    {0},
};

static const struct entry words[] = {
    {" and ", AS("and", TK_SEPARATOR, '&')},
    {" or ", AS("or", TK_SEPARATOR, '|')},
    {" where ", AS("where", TK_CONDITION)},
    {" negative minus ", AS("-", TK_SIGN, '-')},
    {" np math numpy rs ", AS("", TK_LAYOUT)}, /* np.sqrt(2), Rs. 500 */
    {" percent ", AS("%", TK_PERCENT)},
    {" th st nd rd ", AS("th", TK_WORD, TM_WORD_ORDINAL)},
    {" is are not never no isn more less fewer greater least most than above below under over out "
     "to if unless when otherwise except maybe perhaps possibly plus divided root factorial half "
     "halves third thirds quarter fourths fifths tenths hundredths dozen wrong incorrect ",
     AS("", TK_WORD, TM_WORD_QUALIFIER)},
    SCALE("hundred", 2),
    SCALE("thousand", 3),
    SCALE("million", 6),
    SCALE("billion", 9),
    SCALE("trillion", 12),
    COUNT("zero", "0"),
    COUNT("one", "1"),
    COUNT("two", "2"),
    COUNT("three", "3"),
    COUNT("four", "4"),
    COUNT("five", "5"),
    COUNT("six", "6"),
    COUNT("seven", "7"),
    COUNT("eight", "8"),
    COUNT("nine", "9"),
    COUNT("ten", "10"),
    COUNT("eleven", "11"),
    COUNT("twelve", "12"),
    UNIT(TM_UNIT_DEGREES, "degrees", "degree deg "),
    UNIT(1, "radians", "radian rad "),
    UNIT(2, "mm", "millimeter millimeters millimetre millimetres "),
    UNIT(3, "cm", "centimeter centimeters centimetre centimetres "),
    UNIT(4, "m", "meter meters metre metres "),
    UNIT(5, "km", "kilometer kilometers kilometre kilometres "),
    UNIT(6, "inches", "inch "),
    UNIT(7, "ft", "foot feet "),
    UNIT(8, "yd", "yard yards "),
    UNIT(9, "miles", "mile mph "),
    UNIT(10, "s", "second seconds secs "),
    UNIT(11, "minutes", "minute mins "),
    UNIT(12, "h", "hr hrs hour hours "),
    UNIT(13, "days", "day "),
    UNIT(14, "weeks", "week "),
    UNIT(15, "months", "month "),
    UNIT(16, "years", "year "),
    UNIT(17, "g", "gram grams "),
    UNIT(18, "kg", "kilogram kilograms "),
    UNIT(19, "lb", "lbs pound pounds "),
    UNIT(20, "oz", "ounce ounces "),
    UNIT(21, "ml", "milliliter milliliters millilitre millilitres "),
    UNIT(22, "l", "liter liters litre litres "),
    UNIT(23, "gallons", "gallon "),
    UNIT(24, "dollars", "dollar usd "),
    UNIT(25, "cents", "cent "),
    UNIT(TM_UNIT_AM, "am", ""),
    UNIT(TM_UNIT_PM, "pm", ""),
    UNIT(28, "north", ""),
    UNIT(29, "south", ""),
    UNIT(30, "east", ""),
    UNIT(31, "west", ""),
    UNIT(32, "profit", "gain increase "),
    UNIT(33, "loss", "decrease "),
    UNIT(TM_UNIT_SQUARED, "squared", "square sq "),
    UNIT(TM_UNIT_CUBED, "cubed", "cubic "),
    UNIT(34, "clockwise", ""),
    UNIT(35, "counterclockwise", "anticlockwise "),
    {0},
};

static const tm_token *find(const struct entry *table, tm_text name) {
    char key[24] = " ";
    if (name.size + 3 > sizeof key)
        return NULL;
    memcpy(key + 1, name.data, name.size);
    key[name.size + 1] = ' ';
    for (; table->spellings; table++)
        if (strstr(table->spellings, key))
            return &table->token;
    return NULL;
}

const tm_token *tm_math_command(tm_text name) {
    const tm_token *found = find(commands, name);
    return found ? found : find(names, name);
}

const tm_token *tm_math_word(tm_text word) {
    const tm_token *found = find(words, word);
    return found ? found : find(names, word);
}

tm_text tm_math_unit(int number) {
    const struct entry *entry = words;
    while (entry->token.kind != TK_WORD || entry->token.tag != TM_WORD_UNIT ||
           entry->token.amount != number)
        entry++;
    return entry->token.text;
}

/* A mark comes before any that it begins with. */
static const struct {
    const char *mark;
    tm_token token;
} marks[] = {
    {"{", AS("{", TK_OPEN, TM_GROUPING)},
    {"}", AS("}", TK_CLOSE, TM_GROUPING)},
    {",", AS(",", TK_SEPARATOR, ',')},
    {"-", AS("-", TK_SIGN, '-')},
    {"+/-", AS("\\pm", TK_SIGN, 'p')},
    {"+", AS("+", TK_SIGN, '+')},
    {"(", AS("(", TK_OPEN, TM_ROUND)},
    {")", AS(")", TK_CLOSE, TM_ROUND)},
    {"^", AS("^", TK_POWER)},
    {"/", AS("/", TK_DIVIDE)},
    {"=", AS("=", TK_RELATION, TM_EQUAL)},
    {"_", AS("_", TK_SUBSCRIPT)},
    {"[", AS("[", TK_OPEN, TM_SQUARE)},
    {"]", AS("]", TK_CLOSE, TM_SQUARE)},
    {"$", AS("", TK_LAYOUT)},
    {"**", AS("^", TK_POWER)},
    {"*", AS("\\cdot", TK_TIMES)},
    {"<=", AS("\\le", TK_RELATION, TM_AT_MOST)},
    {">=", AS("\\ge", TK_RELATION, TM_AT_LEAST)},
    {"<", AS("<", TK_RELATION, TM_LESS)},
    {">", AS(">", TK_RELATION, TM_GREATER)},
    {"!", AS("!", TK_FACTORIAL)},
    {"%", AS("%", TK_PERCENT)},
    {":", AS(":", TK_COLON)},
    {";", AS(",", TK_SEPARATOR, ',')},
    {"|", AS("|", TK_BAR)},
    {"&", AS("&", TK_CELL)},
    {"...", AS("...", TK_UNKNOWN)},
    {"\\\\", AS("\\\\", TK_ROW)},
    {"\\{", AS("\\{", TK_OPEN, TM_CURLY)},
    {"\\}", AS("\\}", TK_CLOSE, TM_CURLY)},
    {"\\%", AS("%", TK_PERCENT)},
    {"\\mathbb{R}", AS("\\mathbb{R}", TK_REALS)},
    {"\\mathbb R", AS("\\mathbb{R}", TK_REALS)},
    {"\\left.", AS("", TK_LAYOUT)},
    {"\\right.", AS("", TK_LAYOUT)},
    {"~", AS("", TK_LAYOUT)},
    {"`", AS("", TK_LAYOUT)},
    {"\"", AS("", TK_LAYOUT)},
    {"€", AS("", TK_LAYOUT)},
    {"£", AS("", TK_LAYOUT)},
    {"¥", AS("", TK_LAYOUT)},
    {"₹", AS("", TK_LAYOUT)},
    {"。", AS("", TK_LAYOUT)},
    {"−", AS("-", TK_SIGN, '-')},
    {"–", AS("-", TK_SIGN, '-')},
    {"±", AS("\\pm", TK_SIGN, 'p')},
    {"∓", AS("\\mp", TK_SIGN, 'm')},
    {"×", AS("\\cdot", TK_TIMES)},
    {"·", AS("\\cdot", TK_TIMES)},
    {"⋅", AS("\\cdot", TK_TIMES)},
    {"÷", AS("/", TK_DIVIDE)},
    {"⁄", AS("/", TK_DIVIDE)},
    {"√", AS("\\sqrt", TK_ROOT)},
    {"π", AS("\\pi", TK_SYMBOL)},
    {"α", AS("\\alpha", TK_SYMBOL)},
    {"β", AS("\\beta", TK_SYMBOL)},
    {"θ", AS("\\theta", TK_SYMBOL)},
    {"λ", AS("\\lambda", TK_SYMBOL)},
    {"φ", AS("\\phi", TK_SYMBOL)},
    {"ω", AS("\\omega", TK_SYMBOL)},
    {"∞", AS("\\infty", TK_INFINITY)},
    {"°", AS("\\circ", TK_DEGREE)},
    {"≤", AS("\\le", TK_RELATION, TM_AT_MOST)},
    {"≥", AS("\\ge", TK_RELATION, TM_AT_LEAST)},
    {"≠", AS("\\ne", TK_RELATION, TM_UNEQUAL)},
    {"≈", AS("\\approx", TK_RELATION, TM_ROUGHLY)},
    {"≡", AS("=", TK_RELATION, TM_EQUAL)},
    {"∈", AS("\\in", TK_RELATION, TM_MEMBER)},
    {"∪", AS("\\cup", TK_SET_JOIN, '|')},
    {"∩", AS("\\cap", TK_SET_JOIN, '&')},
    {"∅", AS("\\emptyset", TK_EMPTY)},
    {"ℝ", AS("\\mathbb{R}", TK_REALS)},
    {"∠", AS("\\angle", TK_ANGLE)},
    {"⌊", AS("\\lfloor", TK_OPEN, TM_FLOOR)},
    {"⌋", AS("\\rfloor", TK_CLOSE, TM_FLOOR)},
    {"⌈", AS("\\lceil", TK_OPEN, TM_CEILING)},
    {"⌉", AS("\\rceil", TK_CLOSE, TM_CEILING)},
    {"⟨", AS("(", TK_OPEN, TM_ROUND)},
    {"⟩", AS(")", TK_CLOSE, TM_ROUND)},
    {"（", AS("(", TK_OPEN, TM_ROUND)},
    {"）", AS(")", TK_CLOSE, TM_ROUND)},
    {"，", AS(",", TK_SEPARATOR, ',')},
    {"、", AS(",", TK_SEPARATOR, ',')},
    {"或", AS("or", TK_SEPARATOR, '|')},
    {"和", AS("and", TK_SEPARATOR, '&')},
    {"％", AS("%", TK_PERCENT)},
    {"万", AS("万", TK_WORD, TM_WORD_SCALE, .amount = 4)},
    {"亿", AS("亿", TK_WORD, TM_WORD_SCALE, .amount = 8)},
    {"億", AS("亿", TK_WORD, TM_WORD_SCALE, .amount = 8)},
};

const tm_token *tm_math_mark(tm_text text, size_t *size) {
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        if (*marks[i].mark != *text.data)
            continue;
        *size = strlen(marks[i].mark);
        if (*size <= text.size && memcmp(marks[i].mark, text.data, *size) == 0)
            return &marks[i].token;
    }
    return NULL;
}
