package io.headrace.compare;

import java.io.IOException;

/** A database server whose log Headrace can follow. */
interface SourceHost extends DatabaseHost {
    /** The Headrace source that reads every table of the database, as a YAML flow mapping. */
    String sourceConfig(String name);

    /** Creates and fills the tables of {@link Pgbench}. */
    void fill(String name, Pgbench pgbench) throws IOException;

    /** Commits the backlog's transactions one by one in the server, without waiting for the disk after each. */
    void transact(String name, Pgbench pgbench) throws IOException;
}
