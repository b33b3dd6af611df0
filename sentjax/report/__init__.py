"""The HTML reports, and plotting functions that return matplotlib figures."""

lazy from sentjax.report.analysis_report import analysis_page
lazy from sentjax.report.run_plots import plot_accuracy_by_frequency, plot_losses, plot_scores, plot_word_map
lazy from sentjax.report.run_report import Report, build_report

__all__ = [
    "Report",
    "analysis_page",
    "build_report",
    "plot_accuracy_by_frequency",
    "plot_losses",
    "plot_scores",
    "plot_word_map",
]
