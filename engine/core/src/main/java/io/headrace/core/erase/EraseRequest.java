package io.headrace.core.erase;

import io.headrace.kit.expression.Condition;
import java.util.Set;

/**
 * What an operator asks to have erased.
 *
 * @param streams the streams in which to test {@code where}, or none for all
 * @param isConfirmed false to say what would go, and change nothing
 */
public record EraseRequest(Condition where, Set<String> streams, boolean isConfirmed) {}
