package io.headrace.app.oracle;

/** The oracle with the {@code jdbc} target. */
class ReplicaOracleIT extends ReplicaOracle {
    ReplicaOracleIT() {
        super("1..3");
    }
}
