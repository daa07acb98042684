package io.headrace.kit.config;

/** A config record whose keys are written beside those of the record that holds it. */
public interface Inlined {}
