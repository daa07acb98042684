package io.headrace.rig;

import io.headrace.testkit.Origin;
import io.headrace.testkit.Relay;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A test's own view of a place for files: a bucket, a container, or a server's folder. */
public interface Shelf {
    /** Makes it, and returns a relay to its server. */
    Relay open(String name) throws Exception;

    /** The keys that a source and a target share. */
    String keys(String address);

    /** Keys with a wrong credential or name, each with words that the message must have. */
    Map<String, String> mistakes(String keys) throws Exception;

    /** Where it can, the file has the metadata {@code colour: blue}, and those of {@link Origin#UNWANTED}. */
    void put(String path, byte[] bytes) throws Exception;

    byte[] get(String path) throws Exception;

    void delete(String path) throws Exception;

    /** In order. */
    List<String> paths() throws Exception;

    /** What the attributes of a record in this file must match, beside those of every file. */
    Map<String, String> attributes(String path);

    /** Whether its source has the key {@code settle}. */
    default boolean takesSettle() {
        return true;
    }

    static Map<String, String> metadata() {
        Map<String, String> metadata = new HashMap<>(Origin.UNWANTED);
        metadata.put("colour", "blue");
        return metadata;
    }
}
