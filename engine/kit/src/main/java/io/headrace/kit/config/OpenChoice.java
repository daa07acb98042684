package io.headrace.kit.config;

import io.headrace.engine.config.Written;

/** A setting's type that is like an enum whose constants come from plugins. It has a public static {@code choices()}. */
public interface OpenChoice extends Written {}
