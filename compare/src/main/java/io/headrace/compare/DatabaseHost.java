package io.headrace.compare;

import java.io.Closeable;
import java.io.IOException;

/** Keeps databases by name: a server, or a folder of SQLite files. Closing the host deletes its data. */
interface DatabaseHost extends Closeable {
    SqlDatabase database(String name);

    /** Makes an empty database. */
    void create(String name) throws IOException;

    /** Does the upkeep that recent writes have made due, so that the host does not do it within a timed run. */
    void settle(String name) throws IOException;

    /** Writes changed pages to disk, so that a timed run does not pay for the run before it. */
    void checkpoint() throws IOException;

    void drop(String name) throws IOException;
}
