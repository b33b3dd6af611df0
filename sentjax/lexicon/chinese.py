"""The built-in Chinese lexicon of common emotion and evaluation words.

The public Chinese lexicons may not be redistributed. This list is model-written and model-labelled.
"""

from collections.abc import Iterator

from sentjax.lexicon.entry import Entry

# Keyed by score and emotion. The emotions are DUTIR's groups; evaluation words have none.
_WORDS = {
    "1": """
        完美 优秀 出色 精彩 卓越 杰出 一流 极好 绝佳 超赞 超棒 经典 惊艳 震撼 伟大 美妙 精湛 无敌 神作 佳作
        力荐 给力 超值 物美价廉 物超所值 无可挑剔 赞不绝口 名不虚传 淋漓尽致 引人入胜 棒 赞 点赞 好评 辉煌
        美味
        """,
    "0.5": """
        好 不错 良好 美好 优美 美丽 漂亮 美 帅 帅气 可爱 好看 好听 好吃 好喝 好用 好玩 可口 新鲜 香 舒服
        舒适 干净 整洁 安静 宽敞 明亮 方便 便利 便捷 快捷 迅速 及时 准时 很快 挺快 实惠 划算 便宜 值得 实用
        耐用 结实 稳定 流畅 清晰 精致 精美 细腻 生动 有趣 有意思 幽默 丰富 充实 深刻 真实 真诚 诚实 善良
        勇敢 坚强 聪明 智慧 勤奋 认真 负责 专业 热情 耐心 细心 贴心 用心 周到 礼貌 友好 友善 亲切 温柔 温暖
        温馨 和谐 公平 安全 可靠 健康 成功 胜利 顺利 进步 优点 优势 优质 优雅 亮点 合理 合适 有效 有益 高效
        积极 正宗 地道 到位 齐全 厉害 吸引 魅力 良心 幸运 诚意
        """,
    "1 joy": """
        幸福 快乐 开心 高兴 喜悦 兴奋 惊喜 欣喜 狂喜 愉快 愉悦 欢乐 过瘾 痛快 心满意足 兴高采烈
        """,
    "0.5 joy": "满意 满足 轻松 放心 安心 欣慰 舒心 惬意 享受 爽 自豪 乐观 微笑 欢笑 哈哈 哈哈哈 庆幸",
    "1 like": "爱 热爱 喜爱 最爱 大爱 感动 感人 敬佩 佩服 崇拜 感激 赞美 着迷 爱不释手",
    "0.5 like": """
        喜欢 欣赏 推荐 支持 感谢 谢谢 多谢 表扬 称赞 赞赏 认可 信任 信赖 尊重 期待 鼓励 祝福 珍惜
        """,
    "-0.5": """
        差 坏 不好 不行 不佳 欠佳 劣 脏 乱 吵 嘈杂 臭 旧 陈旧 破旧 简陋 狭小 拥挤 潮湿 慢 缓慢 贵 昂贵 丑
        难看 难听 难用 油腻 变质 过期 粗糙 粗心 马虎 敷衍 冷漠 冷淡 傲慢 自私 懒 笨 傻 幼稚 肤浅 空洞 平庸
        老套 俗套 狗血 做作 生硬 牵强 拖沓 混乱 无聊 乏味 枯燥 无趣 没意思 尴尬 麻烦 困难 缺点 缺陷 毛病
        故障 错误 失误 失败 损坏 损失 浪费 迟到 延误 耽误 超时 危险 有害 落后 虚假 虚伪 不值 不足 不便
        不合理 莫名其妙 忽悠 抄袭 吃亏 倒霉 没用 凑合
        """,
    "-1": """
        糟糕 差劲 恶劣 极差 超差 最差 烂 烂片 垃圾 劣质 低劣 难吃 难喝 肮脏 丑陋 愚蠢 弱智 脑残 白痴 无耻
        卑鄙 残忍 邪恶 欺骗 骗 骗子 骗人 上当 坑 坑人 坑爹 黑心 假货 差评 离谱 灾难 一塌糊涂 一无是处
        惨不忍睹 难以下咽
        """,
    "-1 anger": "愤怒 生气 气愤 恼火 气死 火大 可恶 可恨 痛恨 恨 过分 忍无可忍 岂有此理",
    "-0.5 anger": "不满 抱怨 埋怨 投诉 指责 责怪 骂 不爽 不耐烦 烦躁 抗议",
    "-1 sadness": "失望 绝望 悲伤 伤心 难过 痛苦 悲痛 悲哀 心碎 崩溃 悲惨 大失所望",
    "-0.5 sadness": "遗憾 可惜 后悔 郁闷 沮丧 失落 难受 委屈 孤独 寂寞 无奈 无助 心酸 扫兴 内疚 压抑 忧伤",
    "-1 fear": "恐惧 害怕 可怕 恐慌 惊恐 吓人 提心吊胆",
    "-0.5 fear": "担心 担忧 焦虑 紧张 不安 着急 慌张 忧虑 发愁",
    "-1 disgust": "恶心 厌恶 讨厌 反感 鄙视 反胃 作呕 憎恶 受不了",
    "-0.5 disgust": "烦 烦人 厌烦 厌倦 嫌弃 无语 别扭",
    "0 surprise": "惊讶 吃惊 震惊 惊奇 意外 没想到 出乎意料",
}


def iterate_chinese_entries() -> Iterator[Entry]:
    for heading, words in _WORDS.items():
        score, *emotions = heading.split()
        yield from (Entry(word, float(score), tuple(emotions)) for word in words.split())
