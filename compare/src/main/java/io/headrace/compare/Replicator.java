package io.headrace.compare;

import java.io.IOException;

/** A contender that copies the source database, stops, and later applies what it missed. A round calls the methods in order. */
interface Replicator {
    /** The name of the database that every contender copies. */
    String SOURCE = "shop";

    /** The contender's name in the results of one measure. */
    String name(Measure measure);

    /** The name of the contender's database on the target host. */
    String copy();

    /** Fills the empty copy, primary keys included, and returns the seconds taken. */
    double load(Pgbench pgbench) throws IOException;

    /** Stops, and keeps a place in the source's log. */
    void pause() throws IOException;

    /** Starts again, and returns the seconds until the copy shows the backlog's last transaction. */
    double catchUp(Pgbench pgbench) throws IOException;

    /** Stops, and removes everything but the databases. */
    void retire() throws IOException;
}
