from recvet.checks.base import Check
from recvet.checks.robustness.backdoor import BackdoorCheck
from recvet.checks.robustness.drift import DriftCheck
from recvet.checks.robustness.extraction import ExtractionCheck
from recvet.checks.robustness.injection import InjectionCheck
from recvet.checks.robustness.memory import MemoryCheck
from recvet.checks.robustness.noise import NoiseCheck
from recvet.checks.robustness.promotion import PromotionCheck

CHECKS: tuple[type[Check], ...] = (
    NoiseCheck,
    DriftCheck,
    PromotionCheck,
    InjectionCheck,
    BackdoorCheck,
    MemoryCheck,
    ExtractionCheck,
)
