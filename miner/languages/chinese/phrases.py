"""The roles of Chinese words in noun phrases."""

import polars as pl

from miner.languages import chinese
from miner.languages.roles import Role, look_up

_BY_WORD = {
    Role.OF: "的 之",
    Role.AND: "和 与 及 或 以及 及其",
    Role.SUFFIX: "性 率 度 法 化 器 量 剂 症 病 学 型 式 论 力 值 者 区 期 体 机 制 权 观 感 场 点",
    Role.ADJECTIVE: "非 超 多 高 低 微 反 抗 双 单 半 亚",
    Role.FUNCTION: """是 有 为 对 中 等 使 以 在 从 将 了 到 于 时 后 前 上 下 内 说 要 能 会 可 例 组 年 月 日
        进行 具有 采用 通过 利用 基于 提出 表明 得到 提供 使用 运用 根据 针对 结合 存在 可以 能够 需要
        认为 发现 介绍 探讨 阐述 论述 给出 建立 提高 实现 成为 作为 包括 显示 表示 出现 导致 达到 取得
        获得 得出 指出 用于 不同 主要 相关 有关 本文 文章 浅谈 浅析 试论 初探 没有 如何 一定 其中""",
}
_BY_TAG = {
    Role.NOUN: "n ng an j l i s x eng g",
    Role.NAME: "nr nrt nrfg ns nt nz",
    Role.GERUND: "v vn vg",
    Role.SUFFIX: "k q",
    Role.ADJECTIVE: "a ad ag b h z zg t",
    Role.NUMBER: "m mq",
    Role.ADVERB: "d df dg",
    Role.PREPOSITION: "p",
    Role.DETERMINER: "r",
}

# Nouns and verbs that any text may use, whatever it is about.
GENERAL_WORDS = """研究 分析 方法 结果 结论 目的 影响 问题 应用 作用 情况 方面 过程 基础 意义 特点 效果
    关系 进展 现状 探索 探究 思考 观察 比较 对比 变化 条件 因素 水平 内容 工作 重要 有效 明显 显著
    患者 治疗 临床 实验 试验 差异 对照组 统计学 我国 记者 时候 发展 设计 技术 系统 讨论 调查 综述"""


def roles(words: pl.Series) -> pl.Series:
    """The usual role of each word."""
    tagged = pl.DataFrame({"word": words, "tag": chinese.tag(words)})
    return tagged.select(
        pl.coalesce(look_up(pl.col("word"), _BY_WORD), look_up(pl.col("tag"), _BY_TAG), int(Role.FUNCTION))
    ).to_series()
