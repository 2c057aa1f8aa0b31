"""Where a history's cards fall among a variant's streets."""

from referee.rules.variants import VARIANTS

STREET_OF_CARD = {
    name: (
        [i for i, street in enumerate(variant.streets) for _ in range(street.closed + street.open)],
        [i for i, street in enumerate(variant.streets) for _ in range(street.board)],
    )
    for name, variant in VARIANTS.items()
}
"""By variant: the street on which each of a player's cards is dealt, and each of the board's."""
