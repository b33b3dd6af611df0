"""The model registry. Each model is a frozen dataclass that declares its tables and terms."""

from sentjax.models.base import Model
from sentjax.models.beswe import BESWE, BESWEPaper
from sentjax.models.cdnv import CDNV
from sentjax.models.dglove import DGloVe
from sentjax.models.dljt import DLJT1
from sentjax.models.ecbow import ECBOW
from sentjax.models.glove import GloVe
from sentjax.models.joint import Joint
from sentjax.models.pswv import PSWV
from sentjax.models.ranking import CW, SEHyRank
from sentjax.models.word2vec import CBOW, SkipGram

DEFAULT_MODEL = "joint"
MODELS: dict[str, type[Model]] = {
    "joint": Joint,
    "pswv": PSWV,
    "ecbow": ECBOW,
    "beswe": BESWE,
    "beswe-paper": BESWEPaper,
    "cbow": CBOW,
    "skipgram": SkipGram,
    "glove": GloVe,
    "dglove": DGloVe,
    "dljt1": DLJT1,
    "cdnv": CDNV,
    "cw": CW,
    "sehyrank": SEHyRank,
}
