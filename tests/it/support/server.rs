//! A scripted OpenAI-compatible server on the loopback interface.
