"""Figures as beginners make them. Each function draws on pyplot's current figure."""

import matplotlib.pyplot as plt
import numpy as np

X = np.linspace(0.5, 10, 20)
Y = np.sin(X)
CLOUD = np.random.default_rng(0).normal(size=(3, 60))


def styles():
    for shift, style in enumerate(["r--", "g:^", "b-.s", "kx", "m*-", "c+"]):
        plt.plot(X, Y + shift, style, label=style, alpha=1 - shift / 10)
    plt.plot(X, Y - 1, "o-", mfc="none", markevery=3, lw=3, label="hollow")
    plt.grid(ls="--", alpha=0.5)
    plt.legend(ncols=2, title="Styles")


def steps_and_gaps():
    plt.step(X, Y, "o-", where="mid")
    plt.plot(X, np.where(abs(X - 5) < 1, np.nan, Y + 2), ".-")
    plt.stairs([1, 3, 2], [0, 2, 4, 9], fill=True, alpha=0.3)
    plt.xlim(9, 1)


def logarithms():
    plt.loglog(X, np.where(X < 9, X**3, 0), label=r"$x_i^3$ for $\alpha \leq 10^{-2}$")
    plt.grid(which="both")
    plt.xlim(2, 9.9)
    plt.ylabel(r"$\log_2 \hat{y}$")
    plt.legend(loc="lower left")


def offsets():
    plt.plot(X + 1e6, Y * 1e-7)
    plt.title("A rather long title that runs over where the offset text is")
    plt.xlabel("x")


def turned_categories():
    bars = plt.bar(["alanine", "cysteine", "aspartate"], [3, -1, 2], yerr=0.3, capsize=4)
    plt.bar_label(bars)
    plt.xticks(rotation=45, ha="right", color="red")
    plt.xlabel("Residue")
    plt.axhline(0, color="k")


def sideways_bars():
    plt.barh(["a long name for a bar", "b"], [1, 2], color=["C1", "C2"], edgecolor="k")
    plt.ylabel("two\nlines")
    plt.title("Left", loc="left", fontweight="bold", fontsize=16)


def histograms():
    plt.hist(CLOUD[0], 15, label="filled")
    plt.hist(CLOUD[1], histtype="step", label="step")
    plt.axvspan(1, 2, color="y", alpha=0.2, label="span")
    plt.legend()


def coloured_dots():
    plt.scatter(*CLOUD[:2], c=CLOUD[2], s=100 * CLOUD[0] ** 2, edgecolors="k", label="mapped")
    plt.scatter(X / 4, np.ma.masked_less(Y, 0), marker="x", label="masked")
    plt.axis("equal")
    plt.legend(frameon=False)


def bands_and_errors():
    plt.fill_between(X, Y - 0.3, Y + 0.3, alpha=0.3, label="band")
    plt.errorbar(X, Y, 0.2, 0.1, "o", capsize=3, label="errors")
    plt.vlines([2, 4], -1, 1, "r", "dashed", label="guides")
    plt.legend(bbox_to_anchor=(1.02, 1), loc="upper left")


def notes():
    plt.stem(X, Y)
    plt.text(0.05, 0.95, "r = 0.9\np < 0.1 & so", transform=plt.gca().transAxes, va="top", bbox={})
    plt.annotate("peak", (X[2], Y[2]), (5, 5), textcoords="offset points", style="italic")
    plt.annotate("outside", (50, 0))
    plt.text(5, 0.5, "costs $5", rotation=30, family="monospace")
    plt.figtext(0.5, 0.01, "A caption", ha="center")


def twins():
    plt.plot(X, Y)
    plt.title("Twins")
    first = plt.gca()
    right = first.twinx()
    right.semilogy(X, X**2, "r")
    right.set_ylabel("squares", color="r")
    right.tick_params(colors="r", direction="in", length=8)
    first.twiny().set_xlabel("above")


def _grid(layout):
    plt.gcf().set_layout_engine(layout)
    for axes in plt.gcf().subplots(2, 2, width_ratios=[2, 1]).flat:
        axes.plot(X, 1000 * Y, label="sine")
        axes.set(xlabel="across", ylabel="up", title="A panel")
    plt.suptitle("Four panels")


def constrained():
    _grid("constrained")
    plt.gcf().supxlabel("shared")
    plt.legend(loc=(1.05, 0.5))


def tight():
    _grid("tight")


def tightened_once():
    _grid(None)
    plt.tight_layout()


def shared_panels():
    for axes, power in zip(plt.gcf().subplots(3, sharex=True), (1, 2, 3), strict=True):
        axes.plot(X, X**power, f"C{power}", label=f"power {power}")
        axes.spines[["top", "right"]].set_visible(False)
    plt.minorticks_on()
    plt.gcf().legend(loc="upper center", ncols=3)


def styled():
    with plt.style.context("ggplot"):
        plt.plot(X, Y, label="sine")
        plt.yticks([-1, 0, 1], ["low", "", "high"], fontsize=14)
        plt.legend()


def boxes():
    plt.boxplot(CLOUD.T, tick_labels=list("abc"))


def pie():
    plt.pie([1, 2, 3], labels=list("ACG"), autopct="%.0f%%")


def dates():
    plt.plot(np.arange("2020-01", "2020-05", dtype="datetime64[M]"), [1, 3, 2, 4])
    plt.gcf().autofmt_xdate()


def turned_in_3d():
    axes = plt.gcf().add_subplot(projection="3d")
    axes.scatter(*CLOUD, c=CLOUD[0], s=10 + 40 * CLOUD[1] ** 2)
    axes.plot(np.cos(X), Y, X / 4, "r.-", label="helix")
    axes.set(xlabel="The first", ylabel="The second", zlabel="The third", title="Turned")
    axes.view_init(15, 130)
    axes.legend()


QUICK = [
    *(styles, steps_and_gaps, logarithms, offsets, turned_categories, sideways_bars, histograms),
    *(coloured_dots, bands_and_errors, notes, twins, constrained, tight, tightened_once),
    *(shared_panels, styled, boxes, pie, dates, turned_in_3d),
]
