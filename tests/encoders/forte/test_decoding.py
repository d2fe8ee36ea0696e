import pytest

from forte import ForteError, Node, parse
from forte.encoders.forte.inputs import pad
from forte.encoders.forte.languages import State
from forte.encoders.optree import Kind
from forte.encoders.optree.tree import FRACTION, OVER, ROW, SUB, SUP, UNDER

torch = pytest.importorskip("torch", reason="decoding needs the train extra")

from forte.encoders.forte import generation, gru, reconstruction  # noqa: E402
from forte.encoders.forte.beam import decode  # noqa: E402
from forte.encoders.forte.training import load_model  # noqa: E402


@pytest.fixture(scope="module")
def shipped():
    return load_model("forte", "cpu")


@pytest.fixture(scope="module")
def novice(trained):
    """Barely trained, so only the grammar keeps its trees valid."""
    return load_model(str(trained("forte")[0]), "cpu")


@pytest.mark.parametrize("width", [1, 4])
def test_every_decoded_tree_is_valid(novice, width):
    vectors = 5 * torch.randn(40, 16, generator=torch.Generator().manual_seed(0))
    decoded = [answer.symbols for answers in decode(novice, vectors, width) for answer in answers]
    assert len(decoded) == 40 * width
    for symbols in decoded:
        tree = novice.language.tree(symbols)
        assert tree.head not in (UNDER, OVER, ROW)
        for node in tree.walk():
            assert node.kind is Kind.FUNCTION or not node.children
            assert node.label not in (FRACTION, SUB, SUP) or len(node.children) == 2
        assert len(symbols) == sum(1 + (node.kind is Kind.FUNCTION) for node in tree.walk())


def test_beams_are_ordered_by_the_probability_that_teacher_forcing_gives(shipped, trees):
    language = shipped.language
    with torch.no_grad():
        vectors = shipped.encode(trees[:6])
        for vector, answers in zip(vectors, decode(shipped, vectors, 3), strict=True):
            scores = [answer.log_probability for answer in answers]
            assert scores == sorted(scores, reverse=True) and len({a.symbols for a in answers}) == 3
            for score, symbols in answers:
                batch = pad([language.target(language.tree(symbols))], language.bounds.depth)
                logits = shipped.decoder(vector[None], *map(torch.from_numpy, batch[:2]))
                state, total = State(), 0
                for row, symbol in zip(logits, symbols, strict=True):
                    allowed = torch.from_numpy(language.allowed(state))
                    total += row.masked_fill(~allowed, -torch.inf).log_softmax(0)[symbol].item()
                    state = language.advance(state, symbol)
                assert score == pytest.approx(total, abs=1e-3)


def test_the_shipped_model_rebuilds_small_formulas(shipped):
    small = [parse(text).tree for text in ("x+1", "f(x)", "x^2", r"\frac{1}{n}", "a<b", r"x\in A")]
    outcomes, examples = zip(*reconstruction.reconstruct(shipped, small, 5), strict=True)
    outcome = reconstruction.average(outcomes)
    assert sum(one.input == one.output for one in examples) / len(small) >= outcome.acc_1_strict - 1e-9
    assert all(one.right for one in examples if one.input == one.output)
    assert outcome.acc_5 >= outcome.acc_1 >= 5 / 6


@pytest.mark.parametrize("model_type", ["forte", "seq2seq"])
def test_a_wrong_answer_has_a_distance(trained, trees, model_type):
    model = load_model(str(trained(model_type)[0]), "cpu")
    outcomes = [outcome for outcome, _ in reconstruction.reconstruct(model, trees[:8], 1)]
    wrong = [outcome for outcome in outcomes if not outcome.acc_1]
    assert wrong and all(outcome.ted_full >= max(outcome.ted_struct, 1) for outcome in wrong)
    assert reconstruction.average(outcomes).acc_5 is None


def test_edit_distances():
    one, other = parse("a+b").tree, parse("a+c+d").tree
    assert reconstruction.edit_distances(one, other) == (1, 2)
    assert reconstruction.edit_distances(one, Node(Kind.OTHER, "")) == (2, 3)


def test_generation_is_seeded_and_gives_latex_that_parses(shipped):
    formulas = generation.generate(shipped, 20, 1, 2)
    assert len(set(formulas)) == 20
    assert formulas == generation.generate(shipped, 20, 1, 2) != generation.generate(shipped, 20, 2, 2)
    assert not any(parse(formula).repairs for formula in formulas)


def test_only_forte_has_a_decoder():
    with pytest.raises(ForteError, match="no decoder"):
        load_model("bpit")


def test_the_fused_gru_agrees_with_torchs():
    torch.manual_seed(0)
    layer = torch.nn.GRU(5, 7, 2, batch_first=True)
    inputs, memory = torch.randn(3, 6, 5, requires_grad=True), torch.randn(2, 3, 7, requires_grad=True)
    results = []
    for run in (layer, lambda *arguments: gru.run_gru(layer, *arguments)):
        states, _ = run(inputs, memory)
        gradients = torch.autograd.grad(states.square().sum(), [inputs, memory, *layer.parameters()])
        results.append([states, *gradients])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-3)
