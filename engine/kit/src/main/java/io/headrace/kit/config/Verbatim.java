package io.headrace.kit.config;

import io.headrace.engine.config.Written;

/** A setting's type that has its own meaning for <code>${...}</code>, so that its text reaches it unfilled. */
public interface Verbatim extends Written {}
