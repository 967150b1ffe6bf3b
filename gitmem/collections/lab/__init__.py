"""The lab notebook: series of measurements, judged by a criterion that was set beforehand."""
