"""An exponential race: of independent clocks with these rates, which rings first?"""

import random

generator = random.SystemRandom()


def race(rates):
    return min((generator.expovariate(rate), name) for name, rate in rates.items() if rate)[1]
