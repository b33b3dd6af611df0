from sentjax import read_lexicon


def test_dicx_and_dic_files_give_the_same_lexicon(tmp_path):
    dic, dicx = tmp_path / "a.dic", tmp_path / "a.dicx"
    dic.write_text("%\n1\ttone_pos\n2\ttone_neg\n3\tSocial\n%\nfriend*\t1\t3\nlet down\t2\nteam\t3\n")
    rows = ["DicTerm,tone_pos,tone_neg,Social", "friend*,X,,X", '"let down",,X,', "team,,,x"]
    dicx.write_text("\r\n".join(rows), "utf-8-sig")
    from_dicx, from_dic = read_lexicon(dicx), read_lexicon(dic)
    assert dict(from_dicx) == dict(from_dic) == {"friend*": 1, "let down": -1, "team": 0}
    assert from_dicx.categories == from_dic.categories
