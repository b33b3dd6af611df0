"""Known label words, in the form that `normalize_label` returns."""

_WORDS_BY_GRADE = {
    -2: "very negative,strongly negative,extremely negative,very bad,很差",
    -1: "negative,neg,somewhat negative,bad,false,no,rotten,差评,差評,负面,負面,负向,消极,贬义,较差",
    0: "neutral,neu,mixed,中评,中評,中性,中立,一般,还行",
    1: "positive,pos,somewhat positive,good,true,yes,fresh,好评,好評,正面,正向,积极,褒义,推荐",
    2: "very positive,strongly positive,extremely positive,very good,力荐",
}

GRADES = {word: grade for grade, words in _WORDS_BY_GRADE.items() for word in words.split(",")}
GRADE_NAMES = {grade: words.partition(",")[0] for grade, words in _WORDS_BY_GRADE.items()}
BOOLEAN_WORDS = frozenset(("true", "false", "yes", "no"))  # Their polarity depends on the question.

_EMOTIONS_BY_SIGN = {
    -1: """
        anger angry disgust fear guilt hate sad sadness shame worry
        怒 哀 惧 恶 愤怒 生气 悲伤 伤心 低落 恐惧 害怕 厌恶
        """,
    0: "anticipation surprise 惊 惊讶 惊奇",
    1: "happiness happy joy like love optimism trust 乐 好 喜 喜悦 高兴 开心 快乐 喜好",
}
EMOTION_SIGNS = {word: sign for sign, words in _EMOTIONS_BY_SIGN.items() for word in words.split()}
EMOTIONS = frozenset(EMOTION_SIGNS)

UNLABELLED = frozenset(("unsup", "unlabeled", "unlabelled"))
_SPREADSHEET_ERRORS = {"#n/a", "#div/0!", "#name?", "#null!", "#num!", "#ref!", "#value!"}
MISSING = UNLABELLED | _SPREADSHEET_ERRORS | {"", "-", "?", "na", "n/a", "<na>", "nan", "none", "null"}
