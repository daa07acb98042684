package io.headrace.testkit;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The queue, folder or table that a source reads in one test of a {@link SourceSuite}. It starts empty. */
public abstract class Origin extends Subject {
    /** Headers that no sender may set. */
    public static final Map<String, String> UNWANTED = Map.of("targetDirectory", "elsewhere", "password", WRONG_SECRET);

    /**
     * Puts one message for each body into the outside system, in order, and returns once the system has them. It must not
     * go through the {@link #relay}. If the system's messages have headers, give each the {@link #headers}.
     */
    public abstract void send(List<String> bodies) throws Exception;

    /** Attributes that the first record must have, each with a regular expression for its value. At least one is needed. */
    public abstract Map<String, String> attributes();

    /** Whether the system can hold a body that is not JSON. The source must turn such a body into an error record. */
    public boolean takesAnyText() {
        return true;
    }

    /** The record that a body becomes. Override it if the system adds fields of its own, such as a key. */
    public String recordOf(String body) {
        return body;
    }

    /** Whether the system delivers unconfirmed messages again after a reconnect. A queue needs a {@link #relay}. */
    public boolean isQueue() {
        return false;
    }

    /** Whether the source can tell that it has read everything, so that {@code run --once} ends. */
    public boolean hasEnd() {
        return true;
    }

    /** The header {@code colour: blå}, and the {@link #UNWANTED} ones, which must not become attributes as they are. */
    public static Map<String, String> headers() {
        Map<String, String> headers = new HashMap<>(UNWANTED);
        headers.put("colour", "blå");
        return headers;
    }

    /** Starts a source {@code s} with these keys, and waits until what is sent would reach it. */
    public LocalServer start(LocalServer server, String keys) throws Exception {
        return server.start("sources: {s: {" + keys + "}}");
    }
}
