//! The bundled session.
