"""Numbers, prices, measures, dates and times: reading each in its locale, and keeping its value."""

from dragoman.quantities.comparing import Loss, doubtful_dates, find_losses, invented_quantities
from dragoman.quantities.reading import Kind, Quantity, find_quantities
from dragoman.quantities.weekdays import changed_weekdays
from dragoman.quantities.writing import repair_quantities, written, written_with_symbols

__all__ = [
    "Kind",
    "Loss",
    "Quantity",
    "changed_weekdays",
    "doubtful_dates",
    "find_losses",
    "find_quantities",
    "invented_quantities",
    "repair_quantities",
    "written",
    "written_with_symbols",
]
