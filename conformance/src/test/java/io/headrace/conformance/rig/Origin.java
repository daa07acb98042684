package io.headrace.conformance.rig;

import io.headrace.app.rig.LocalServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a source reads. */
public abstract class Origin extends Subject {
    /** Headers that no sender may set. */
    public static final Map<String, String> UNWANTED = Map.of("targetDirectory", "elsewhere", "password", WRONG_SECRET);

    /** Returns once the server has them. Where it can, each has the {@link #headers}. */
    public abstract void send(List<String> bodies) throws Exception;

    /** What the first record's attributes must match. */
    public abstract Map<String, String> attributes();

    /** Whether it can hold something that is no record. */
    public boolean takesAnyText() {
        return true;
    }

    /** Whether it delivers what is unconfirmed again to a source that connects again. */
    public boolean isQueue() {
        return false;
    }

    /** Whether it has an end for {@code run --once} to find. */
    public boolean hasEnd() {
        return true;
    }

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
