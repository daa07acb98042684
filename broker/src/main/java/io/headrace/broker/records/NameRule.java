package io.headrace.broker.records;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Remembers what a costly rule says of header names, of which producers use a few over and over. Safe for any thread. */
public final class NameRule implements Predicate<String> {
    /** The caps stop a producer that makes names up from filling the heap. */
    private static final int MAX_NAMES = 1024;

    private static final int MAX_NAME_LENGTH = 128;

    private final Map<String, Boolean> known = new ConcurrentHashMap<>();
    private final Predicate<String> rule;

    public NameRule(Predicate<String> rule) {
        this.rule = rule;
    }

    @Override
    public boolean test(String name) {
        Boolean verdict = known.get(name);
        if (verdict != null) {
            return verdict;
        }
        return (known.size() < MAX_NAMES && name.length() <= MAX_NAME_LENGTH)
                ? known.computeIfAbsent(name, rule::test)
                : rule.test(name);
    }
}
