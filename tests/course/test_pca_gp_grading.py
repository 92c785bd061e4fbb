"""How pca_gp marks work that is written otherwise than its reference and its known mistakes.

Each submission changes several functions at once, as they are judged apart.
"""

import pytest

from tests.support import lost, said

NORMAL = "np.random.standard_normal"


def simulate(
    loadings=f"{NORMAL}((p, k))",
    factors=f"{NORMAL}((k, n))",
    noise=f"psi**0.5 * {NORMAL}((p, n))",
    first="pass",
):
    return (
        f"def simulate(p, n, k, psi):\n    {first}\n    L = {loadings}\n    Z = {factors}\n"
        f"    return L @ Z + {noise}, L, Z\n"
    )


def plot_spectra(*lines, x="rank", y="share"):
    body = "".join(f"    {line}\n" for line in lines)
    labels = f"plt.xlabel({x!r}), plt.ylabel({y!r}), plt.title('Top 25 eigenvalues')"
    return f"def plot_spectra(given):\n{body}    {labels}\n    return plt.gcf()\n"


def curves(heights="s", **labels):
    loop = f"for psi, s in given.items(): plt.plot({heights}, label=psi)"
    return plot_spectra(loop, "plt.legend()", **labels)


def plot_predictions(x="measured", y="predicted", points="x, y"):
    return (
        f"def plot_predictions(x, y):\n    plt.scatter({points})\n"
        f"    plt.gca().set(xlabel={x!r}, ylabel={y!r}, title='GP')\n    return plt.gcf()"
    )


def hints(result):
    return {row.target: row.mistake for row in result.rows if row.mistake}


@pytest.fixture
def grade(grade_changed):
    def run(ppca=(), gp=()):
        return grade_changed("pca_gp", {"ppca.py": "\n".join(ppca), "gp.py": "\n".join(gp)})

    return run


def test_known_mistakes_in_another_style_get_their_hints(grade):
    result = grade(
        ppca=[
            simulate(noise="np.random.normal(0, psi, (p, n))"),
            "covariance = lambda X: np.cov(X, rowvar=False).tolist()",
            "def spectrum(c):\n    s = np.linalg.svd(c)[1]\n    return s / (s @ s) ** 0.5",
            "rmse = lambda a, b: ((a - b) ** 2).sum() / a.size",
        ],
        gp=[
            "def kmer_counts(dna, ks):\n"
            "    words = [''.join(w) for k in ks for w in product(*['ACGT'] * k)]\n"
            "    return [list(map(s.count, words)) for s in dna]",
            "rbf_kernel = lambda A, B, l: [[np.exp(-sum((a-b)**2)/l/l) for b in B] for a in A]",
            "gp_predict = lambda K, S, y, v: S @ np.linalg.inv(K + np.diag([v] * len(y))) @ y",
        ],
    )
    assert hints(result) == {
        "simulate": "psi-as-standard-deviation",
        "covariance": "covariance-of-columns",
        "spectrum": "unit-length",
        "rmse": "no-root",
        "kmer_counts": "overlaps-missed",
        "rbf_kernel": "two-left-out",
        "gp_predict": "zero-prior-mean",
    }
    assert lost(result) == set(hints(result))


def test_unlisted_mistakes_lose_marks_and_get_no_hint(grade):
    result = grade(
        ppca=[
            simulate(noise="np.random.laplace(0, (psi / 2) ** 0.5, (p, n))"),
            "covariance = lambda X: np.cov(X).round(2)",
            "rmse = lambda a, b: np.std(a - b)",
        ],
        gp=[
            "rbf_kernel = lambda A, B, l: np.exp(-abs(A[:, None] - B).sum(2) ** 2 / (2 * l * l))",
            "def gp_predict(K, S, y, v):\n    m = np.median(y)\n"
            "    return m + S @ np.linalg.solve(K + v * np.eye(len(y)), y - m)",
        ],
    )
    assert lost(result) == {"simulate", "covariance", "rmse", "rbf_kernel", "gp_predict"}
    assert hints(result) == {}


@pytest.mark.parametrize(
    ("changes", "mistake"),
    [
        ({"first": "np.random.seed(7)"}, "reseeded"),
        ({"noise": "np.random.uniform(-psi, psi, (p, n))"}, "uniform-noise"),
        ({"noise": "np.random.normal(0, psi**0.5)"}, "noise-same-in-every-row"),
        ({"factors": f"L.T if p == n else {NORMAL}((k, n))"}, "factors-are-loadings"),
        ({"factors": "np.resize(L, (k, n))"}, "factors-are-loadings"),
        ({"factors": "np.random.uniform(-3**0.5, 3**0.5, (k, n))"}, "uniform-loadings"),
        ({"noise": f"(psi / 2) ** 0.5 * ({NORMAL}((p, n)) + {NORMAL}(n))"}, None),
    ],
)
def test_wrong_draws_cost_simulate_alone(grade, changes, mistake):
    result = grade(ppca=[simulate(**changes)])
    assert lost(result) == {"simulate"}
    assert hints(result).get("simulate") == mistake


@pytest.mark.parametrize(
    "body", ["return np.sqrt(abs(a[0]))", "return 1 / 0", "raise NotImplementedError"]
)
def test_a_broken_part_costs_once(grade, body):
    result = grade(
        ppca=[
            f"def spectrum(a):\n    {body}",
            f"def rmse(a, b):\n    {body}",
            "def reconstruct(c, k):\n    U = np.linalg.svd(c)[0][:, :k]\n"
            "    return U * spectrum(c)[:k] * np.trace(c) @ U.T",
        ],
        gp=[
            f"def gram_matrix(a, b):\n    {body}",
            "from ppca import rmse\nplain = plot_predictions",
            "def plot_predictions(x, y):\n    return plain(x, y).suptitle(rmse(x, y)).figure",
        ],
    )
    assert lost(result) == {"spectrum", "rmse", "gram_matrix"}


def test_other_ways_to_draw_get_full_marks(grade):
    bars = plot_spectra(
        "for i, (psi, s) in enumerate(given.items()):",
        "    plt.bar(np.arange(len(s)) + 0.2 * i - 0.3, s, 0.2, label=f'k = 3, psi = {psi:.1e}')",
        "plt.axvline(3, label='k = 3'), plt.legend()",
    )
    joint = (
        "def plot_predictions(x, y):\n    plt.errorbar(x, y, 0.3, fmt='o')\n"
        "    plt.gca().set(xlabel='y', ylabel='Posterior mean', title='GP')\n    return plt.gcf()"
    )
    assert {row.status for row in grade(ppca=[bars], gp=[joint]).rows} == {"passed"}


def test_labels_that_mislead_lose_marks(grade):
    shuffled = plot_spectra(
        "for psi, s in zip(sorted(given), given.values()):",
        "    plt.semilogy(s, label=psi)",
        "plt.legend()",
    )
    reversed_labels = (
        "def plot_predictions(x, y):\n    plt.plot(x, y, '.')\n"
        "    plt.gca().set(xlabel='Predicted', ylabel='Measured', title='GP')\n    return plt.gcf()"
    )
    result = grade(ppca=[shuffled], gp=[reversed_labels])
    assert lost(result) == {"plot_spectra", "plot_predictions"}
    assert "series called 6 does not show" in said(result, "plot_spectra")
    assert "the labels say the reverse" in said(result, "plot_predictions")


@pytest.mark.parametrize(
    ("spectra", "predictions"),
    [
        (("Eigenvalue", "Size of component"), ("To be predicted", "Estimate of the true value")),
        (("Eigenvalue rank", "Eigenvalue"), ("y_true", "y_pred")),
        (("Rank by variance", "Component"), ("Intensity", "Intensity")),
    ],
)
def test_axis_labels_that_might_be_right_pass(grade, spectra, predictions):
    x, y = spectra
    assert not lost(grade(ppca=[curves(x=x, y=y)], gp=[plot_predictions(*predictions)]))


@pytest.mark.parametrize(
    ("spectra", "predictions"),
    [
        (("Share of variance", "Rank"), ("y_pred", "y_true")),
        (("Eigenvalue", "Principal component"), ("Predicted", "Experimental")),
    ],
)
def test_exchanged_axis_labels_lose_marks(grade, spectra, predictions):
    x, y = spectra
    result = grade(ppca=[curves(x=x, y=y)], gp=[plot_predictions(*predictions)])
    for target in ("plot_spectra", "plot_predictions"):
        assert target in lost(result) and "the labels say the reverse" in said(result, target)


@pytest.mark.parametrize(
    ("heights", "label", "loses"),
    [
        ("np.log10(s)", r"$\log_{10}$ share", set()),
        ("np.log(s + 1e-12)", "ln(share)", set()),
        ("np.log2(100 * s)", "Log2 of the percentage", set()),
        ("s", "share (log scale)", set()),
        ("np.log10(s)", "share", {"plot_spectra"}),
        ("np.log10(s.cumsum())", "log share", {"plot_spectra"}),
    ],
)
def test_logarithms_pass_if_the_label_says_so(grade, heights, label, loses):
    assert lost(grade(ppca=[curves(heights, y=label)])) == loses


@pytest.mark.parametrize(("order", "loses"), [("list", set()), ("sorted", {"plot_spectra"})])
def test_panel_titles_name_psi_beside_a_legend_that_does_not(grade, order, loses):
    panels = f"""
def plot_spectra(given):
    figure, panels = plt.subplots(len(given))
    for axes, psi, shares in zip(panels, {order}(given), given.values()):
        axes.plot(shares, label="eigenvalues")
        axes.legend()
        axes.set(title=f"psi = {{psi}}", xlabel="rank", ylabel="share")
    return figure
"""
    assert lost(grade(ppca=[panels])) == loses


def test_limits_that_the_handout_does_not_set_lose_marks(grade):
    result = grade(
        ppca=[simulate(first="assert k <= p"), curves("s[:100]")],
        gp=[
            "count = kmer_counts\nkmer_counts = lambda s, ks: count(s, [k for k in ks if k < 5])",
            plot_predictions(points="x[:100], y[:100]"),
        ],
    )
    assert lost(result) == {"simulate", "plot_spectra", "kmer_counts", "plot_predictions"}


@pytest.mark.parametrize(
    ("change", "loses"),
    [
        ("np.round({}, 6)", {"covariance", "reconstruct", "rmse", "gp_predict"}),
        ("np.round({}, 12)", set()),
        ("{} * (1 + 1e-7)", set()),
    ],
)
def test_rounding_is_told_from_other_small_errors(grade, change, loses):
    def changed(*names):
        return [f"{n} = lambda *given, f={n}: {change.format('f(*given)')}" for n in names]

    result = grade(ppca=changed("covariance", "reconstruct", "rmse"), gp=changed("gp_predict"))
    assert lost(result) == loses
    assert all("is rounded" in said(result, target) for target in loses)


def test_the_textbooks_solutions_get_full_marks(grade):
    eig = "w, V = np.linalg.eig(c)\n    top = np.argsort(-w)"
    result = grade(
        ppca=[
            f"def spectrum(c):\n    {eig}\n    return w[top] / w.sum()",
            f"def reconstruct(c, k):\n    {eig}[:k]\n"
            "    return V[:, top] @ np.diag(w[top]) @ V[:, top].T",
        ],
        gp=[
            "def gp_predict(K, S, y, v):\n"
            "    return y.mean() + S @ np.linalg.inv(K + v * np.eye(len(y))) @ (y - y.mean())"
        ],
    )
    assert not lost(result)


@pytest.mark.parametrize("limits", ["ylim=(0, 0.4)", "yscale='log', ylim=(1e-4, 1)"])
def test_limits_that_suit_only_the_scripts_spectra_get_full_marks(grade, limits):
    lines = "for psi, s in given.items(): plt.plot(s, label=psi)", "plt.legend()"
    assert not lost(grade(ppca=[plot_spectra(*lines, f"plt.gca().set(xlim=(0, 100), {limits})")]))
