"""Nouns that name nothing in particular, and so are no topics. The lists are model-written."""

_ENGLISH = """
    thing time way lot bit kind sort type part piece couple bunch number amount rest side end top bottom half
    day night week month year hour hr minute min second moment morning afternoon evening weekend today tonight
    tomorrow yesterday monday tuesday wednesday thursday friday saturday sunday
    january february march april may june july august september october november december
    jan feb apr aug sept oct nov dec
    people person man men woman women guy girl lady folk friend wife husband boyfriend girlfriend mom dad
    someone anyone everyone something anything everything nothing none one stuff fact point reason case matter
    idea example course sense world life star review rating opinion experience visit choice note word name
    yes yeah hey please thank lol omg wow etc amp try look need use go get make take see say want
    """
_CHINESE = """
    时候 时间 东西 事情 事 人 地方 感觉 觉得 问题 情况 方面 原因 结果 样子 总体 整体 总的 总的来说
    基本 其他 其它 别的 今天 昨天 明天 现在 以前 以后 之前 之后 当时 后来 最后 下次 上次 这次
    晚上 早上 中午 上午 下午 周末 平时 小时 分钟 半小时 里面 外面 上面 下面 旁边 附近 对面 左右
    里 上 下 中 后 前 时 点 话 天 年 月 家 个 部 这部 大家 朋友 个人 人员 有点 点儿
    点评 大众 评价 评论 补充 反馈 印象 意思 办法 关键 特点 实在 确实 真心 整个 本来 可能 应该
    看起来 吃起来 看着 吃着 出来 起来 还有 就是 还是 不是 真是 算是 显得 值得 继续 过去
    """

VAGUE_NOUNS = frozenset(f"{_ENGLISH} {_CHINESE}".split())
