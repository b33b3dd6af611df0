"""Function words that modify the score of a polar word, by language. The lists are model-written.

English is listed as `UnitReader` normalizes it: "can't" is "can not", and "could've" is "could have".
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntFlag, auto


class Role(IntFlag):
    """The grammatical functions of a word or phrase in the scoring rules."""

    NEGATOR = auto()  # "not good"
    NEGATOR_AFTER = auto()  # 好不到哪里去
    EMPHATIC = auto()  # a negator that a COMPARATIVE turns into emphasis: "couldn't be happier"
    COMPARATIVE = auto()
    COUNTERFACTUAL = auto()  # reverses a positive score: "could have been good"
    CONDITIONAL = auto()  # weakens a score: "if it is good"
    DEGREE = auto()  # "very good"
    DEGREE_AFTER = auto()  # 好极了
    CONTRAST = auto()  # down-weights the preceding clause: "but"
    CONCESSION = auto()  # down-weights its own clause: "although"
    SCOPE_END = auto()  # ends a negation scope: "because"
    ALTERNATIVE = auto()  # extends a negation scope: "not good or cheap"
    FILLER = auto()  # has no sentiment of its own: "the"
    OPINION = auto()  # transparent to negation: "I don't think it is good"
    PREPOSITION = auto()  # a filler that may start a phrase: "on hold"


@dataclass(frozen=True)
class Grammar:
    """The roles of words and phrases, and the factor of each degree modifier.

    A phrase with `Role(0)` prevents a false match of a word inside it: "no doubt", 不少.
    """

    roles: Mapping[str, Role]
    degrees: Mapping[str, float]


def _build_grammar(
    roles: Mapping[Role, str], degrees_before: Mapping[float, str], degrees_after: Mapping[float, str]
) -> Grammar:
    """Parses space-separated lists of phrases, in which _ stands for a space within a phrase."""
    phrase_roles: dict[str, Role] = {}
    degrees = {}
    groups = [(role, 1.0, words) for role, words in roles.items()]
    groups += [(Role.DEGREE, *group) for group in degrees_before.items()]
    groups += [(Role.DEGREE_AFTER, *group) for group in degrees_after.items()]
    for role, factor, words in groups:
        for phrase in (word.replace("_", " ") for word in words.split()):
            phrase_roles[phrase] = phrase_roles.get(phrase, Role(0)) | role
            if factor != 1:
                degrees[phrase] = factor
    return Grammar(phrase_roles, degrees)


ENGLISH_GRAMMAR = _build_grammar(
    {
        Role.NEGATOR: """
            not no none nor neither nobody no_one nowhere without hardly barely scarcely rarely seldom zero
            far_from less_than anything_but nowhere_near no_longer by_no_means instead_of rather_than
            lack lacks lacked lacking lack_of lacking_in devoid_of void_of free_of free_from short_on
            fail_to fails_to failed_to failing_to unable_to stopped ceases_to cease_to hard_to difficult_to
            impossible_to very_little too_little so_little opposite_of
            """,
        Role.NEGATOR | Role.EMPHATIC: "never nothing can_not could_not not_get_any not_get_much",
        Role.COMPARATIVE: """
            more better worse happier easier nicer friendlier kinder prettier cuter cleaner smoother simpler
            sweeter tastier fresher finer greater funnier prouder quicker faster softer comfier lovelier ruder
            slower duller dumber sadder uglier enough highly_enough been_so been_this felt_so had_such
            seen_such had_so_much
            """,
        Role.COUNTERFACTUAL: """
            could_have should_have would_have might_have could_have_been should_have_been would_have_been
            could_be should_be needs_to_be need_to_be
            supposed_to supposedly used_to_be used_to wanted_to want_to_be tried_to tries_to trying_to
            if_only wish wished expected was_expecting was_hoping had_hoped hoped could_use would_be_more
            """,
        Role.CONDITIONAL: "if unless whether hope hoping hopefully looking_for would_be",
        Role.CONTRAST: "but however yet nevertheless nonetheless",
        Role.CONCESSION: "although though despite in_spite_of even_if albeit at_first",
        Role.SCOPE_END: "and because since so_that when while which who until except just only",
        Role.ALTERNATIVE: "or",
        Role.OPINION: "think thought say find found feel felt believe seem seems seemed call consider",
        Role.PREPOSITION: "on in at by",
        Role.FILLER: """
            a an the i me my we us our you your he him his she her it its they them their this that these
            those there here is am are was were be been being do does did have has had will would can could
            shall should may might to of in on at by for from with as about into than then also even ever any
            all some what how one s
            """,
        Role(0): """
            not_only not_just no_doubt without_doubt without_a_doubt without_question no_wonder no_matter
            not_to_mention nothing_but nothing_short_of nothing_less_than none_other whether_or_not if_not
            or_not why_not can_not_help_but could_not_help_but can_not_believe could_not_believe not_least
            can_not_stop could_not_stop can_not_tell_you can_not_express as_expected than_expected not_yet
            """,
    },
    degrees_before={
        1.6: """
            extremely absolutely incredibly utterly totally completely terribly awfully insanely ridiculously
            exceptionally extraordinarily unbelievably amazingly hugely super thoroughly deeply highly
            """,
        1.3: """
            very really so too such most much way truly especially particularly seriously definitely simply
            damn freaking fucking
            """,
        1.1: "quite pretty rather more",
        0.6: """
            slightly somewhat mildly fairly marginally a_bit a_little a_tad little_bit kind_of sort_of kinda
            sorta almost partly occasionally sometimes
            """,
    },
    degrees_after={1.3: "at_all indeed as_hell whatsoever"},
)

# German, Spanish, French, Italian, Portuguese, Dutch and Russian, excluding words shared with English.
OTHER_GRAMMAR = _build_grammar(
    {
        Role.NEGATOR: """
            nicht kein keine keinen keiner keinem nie niemals nichts ohne nunca jamás tampoco nada
            ningún ninguna pas jamais aucun aucune nessun nessuna senza não nem nenhum
            niet geen nooit не нет без никогда
            """,
        Role.CONTRAST: "aber jedoch sondern pero sin_embargo però tuttavia porém maar но однако",
        Role.SCOPE_END: "und weil porque parce",
    },
    degrees_before={1.3: "sehr wirklich muy très vraiment molto muito erg очень"},
    degrees_after={},
)

CHINESE_GRAMMAR = _build_grammar(
    {
        Role.NEGATOR: """
            不 没 没有 无 未 别 勿
            不是 不会 不能 不要 不够 不算 不怎么 不咋 不再 不用 不必 不可 不可能
            不想 不敢 不觉得 不见得 不如 并非 并未 从未 毫无 绝非 没什么 没啥 没法 无法 难以 很难 谈不上
            算不上 称不上 说不上 看不出 缺乏 缺少 毫不 木有 免得 避免
            """,
        Role.NEGATOR | Role.EMPHATIC: """
            没有比 没比 不能再 不能更 不要太 从没 从来没 从来没有 没见过 没吃过 没看过
            """,
        Role.COMPARATIVE: "更 还 这么 如此 不能再 不能更 不要太",
        Role.NEGATOR_AFTER: "不到哪里 不到哪 不到哪儿 不了多少 不起来 个屁 个鬼 个毛 才怪 在哪",
        Role.COUNTERFACTUAL: "本来以为 本以为 原以为 还以为 以为 本来应该 本该 要是 号称 所谓 有待 还能再",
        Role.CONDITIONAL: "如果 假如 希望 但愿 是否 建议 除非",
        Role.CONTRAST: "但 但是 不过 可是 然而 却 而是 只是 就是 可惜",
        Role.CONCESSION: "虽然 虽 虽说 尽管 即使 就算 除了",
        Role.SCOPE_END: "因为 所以 而且 并且 而 又 就 结果 然后 还是",
        Role.OPINION: "认为 觉得 感觉",
        Role.ALTERNATIVE: "或 或者 和",
        Role.FILLER: """
            的 地 得 了 着 啊 呀 吧 呢 吗 哦 嘛 啦 我 我们 你 你们 他 她 它 他们 这 那 这个 那个 是 在
            有 也 都 个 一个 一 中 让 给 把 被 对 到 说
            """,
        Role(0): """
            不少 不断 不仅 不但 不只 不止 不光 不管 不论 不同 不久 不然 不禁 不得不 不愧 不由 不时 不料 要不
            不知 不知道 是不是 有没有 好不好 要不要 能不能 会不会 差不多 没想到 没准 好像 好多 好久 好几 只好
            太阳 太太 超市 超过 真人 特点 特色 最后 最近 最终 更新 更换 老板 老师 怪不得 不一会 不得了
            """,
    },
    degrees_before={
        1.6: """
            非常 极 极其 极为 极度 超 超级 特别 特 十分 万分 无比 异常 格外 最 最为 太 巨 贼 绝对 完全 根本
            不是一般 不是一般的 一点也 一点都 一点儿也 再也
            """,
        1.3: "很 真 真是 真的 真心 实在 好 相当 更 更加 更为 尤其 这么 那么 如此 简直 多么",
        1.1: "挺 蛮 够",
        0.8: "比较 较 较为 还 还算 应该",
        0.6: "有点 有点儿 有些 稍 稍微 稍稍 略 略微 略显 可能 也许 似乎",
    },
    degrees_after={
        1.6: """
            极了 死了 死 透了 透顶 至极 爆了 到爆 到家 得很 的很 得不得了 的不得了
            得不行 的不行 到不行 得要命 的要命 得要死 的要死 得没话说 得不能再
            """,
        0.6: "了点 了一点 了些",
    },
)
