import pytest

TEXT = r"""=====
Notes
=====

Means of :math:`n`
------------------

A *mean* of ``:math:`code``` is, by `Gauss <https://example.org>`_ [1]_,
as in :ref:`the text <target>`, :math:`a +
b` and :math:`c`.

.. math:: d = 1
   :label: one

.. math::
   :nowrap:

   e = 2

   \begin{matrix} f

   \end{matrix}

.. prf:theorem:: Rolle
   :label: two

   If :math:`g`, then

   .. math::

      h &= 3 \\
        &= 4

.. unknown-box:: Mind :math:`i`

   - an item with :math:`j`

.. code-block:: rst

   :math:`code`

Code follows::

   :math:`code`

.. a comment, :math:`code`

+-----------+-------------+
| :math:`k` | .. math::   |
|           |    l = 5    |
| :math:`m` |             |
+-----------+-------------+

term :math:`o`
   It costs $5 or $6, with $p^2$.

+-----+--+
| :math:`q` | broken |
+-----+--+

.. default-role:: math

So `r`.
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_formulas_and_their_lines(write, read, newline):
    result = read(write("a.rst", TEXT.replace("\n", newline)))
    assert not result.bad
    assert sorted((row.line, row.formula) for row in result.good) == [
        *[(5, "n"), (9, "a + b"), (10, "c"), (12, "d = 1"), (18, "e = 2")],
        *[(20, r"\begin{matrix} f \end{matrix}"), (27, "g"), (31, "h = 3"), (32, "h = 4"), (34, "i")],
        *[(36, "j"), (49, "k"), (50, "l = 5"), (51, "m"), (54, "o"), (55, "p^2"), (58, "q"), (63, "r")],
    ]


def test_passages_and_headings(write, read):
    rows = {row.formula: row for row in read(write("a.rst", TEXT)).good}
    assert rows["c"].context.startswith("A mean of :math:`code` is, by Gauss , as in the text, $a + b$ and")
    assert rows["c"].title == "Notes: Means of $n$"
    assert [rows[name].position.heading for name in "gj"] == ["Theorem (Rolle)", "Means of $n$"]
    assert rows["d = 1"].position.displayed and not rows["c"].position.displayed


def test_a_glossary_names_its_entries(write, read):
    [row] = read(write("a.rst", "Recall\n  By :ref:`chain_rule` and :eq:`e1`, it is :math:`r`.")).good
    assert (row.position.heading, row.context) == (
        "Recall",
        "Recall By chain rule and (equation), it is $r$.",
    )


@pytest.mark.parametrize(
    "directive", ["include:: {}", "raw:: html\n   :file: {}", "csv-table::\n   :file: {}"]
)
def test_no_other_file_is_read(write, read, directive):
    other = write("other.inc", ":math:`secret`")
    [row] = read(write("a.rst", f".. {directive.format(other)}\n\nSo :math:`x`.")).good
    assert (row.formula, row.context) == ("x", "So $x$.")


MODULE = r'''"""The module has :math:`a`."""
raise SystemExit("it was run")
label = ":math:`not a docstring`"  # :math:`a comment`


class Shape:
    def área(self):
        r"""
        The area, :math:`\pi r^2`.

        Notes
        -----
        .. math:: \frac{b}{c}

        >>> print(":math:`code`")
        """


def plain():
    """Both :math:`\\alpha` and \
    :math:`\theta \nu`.

    Args:
        x: at most :math:`d`
    """


def joined():
    (
        "One line,\n"  # "a comment"
        r"and :math:`e`."
    )
'''


def test_docstrings(write, read):
    rows = read(write("shapes.py", MODULE)).good
    assert [(row.line, row.formula, row.position.heading) for row in rows] == [
        (1, "a", ""),
        (9, r"\pi r^2", "Shape.área"),
        (13, r"\frac{b}{c}", "Shape.área"),
        (20, r"\alpha", "plain"),
        (21, r"\theta \nu", "plain"),
        (24, "d", "plain"),
        (31, "e", "joined"),
    ]


def test_code_without_mathematics_is_quiet_even_if_it_is_broken(write, read):
    quiet = read(write("old.py", "print 'x'"))
    assert (quiet.good, quiet.bad) == ([], [])
    assert read(write("bad.py", '":math:`x`"\nprint "x"')).bad_lines == [2]
