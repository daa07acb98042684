package io.headrace.testkit;

import java.util.List;
import java.util.Map;

/** The queue, folder or table that a target writes to in one test of a {@link TargetSuite}. It starts empty. */
public abstract class Destination extends Subject {
    /** Every record that has arrived so far, as JSON, in order of arrival. It is called repeatedly, and must not use the {@link #relay}. */
    public abstract List<String> values() throws Exception;

    /**
     * Asserts that the target kept or obeyed the attribute {@code colour.of-it: blå} of the only record that it has been
     * given. It is called again until it passes.
     */
    public abstract void assertColoured() throws Exception;

    /** The name and value of an attribute with which the target, given the {@link #colourKeys}, must refuse a record. */
    public abstract Map.Entry<String, String> poison();

    /** More config keys, each after a comma, that make the target act on {@code colour.of-it}. A target that keeps all attributes needs none. */
    public String colourKeys() {
        return "";
    }
}
