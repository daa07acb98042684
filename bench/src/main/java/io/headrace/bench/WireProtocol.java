package io.headrace.bench;

/** The protocols that answer in lines. {@link LineDialogue} frames their records and reads their answers. */
public enum WireProtocol {
    HTTP,
    BULK,
    TCP,
    REDIS;

    public Dialogue dialogue(String stream, Workload work, int connection) {
        return new LineDialogue(this, work, stream, connection);
    }
}
