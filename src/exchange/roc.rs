//! The ROC plane as SVG.
