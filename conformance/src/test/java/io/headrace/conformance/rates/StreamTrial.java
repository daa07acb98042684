package io.headrace.conformance.rates;

import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.util.List;

/** The {@code stream} target beside a loop that appends to its log. Both sync about every 256 KiB. */
final class StreamTrial extends TargetTrial {
    private final List<byte[]> batches;
    private SyncedLog written;

    StreamTrial(int count) {
        super(count);
        batches = Orders.lines(count, WRITE_BYTES / Orders.BYTES);
    }

    @Override
    String keys() {
        return "type: stream, stream: copy";
    }

    @Override
    void write(SyncedLog log) throws IOException {
        written = log;
        for (byte[] batch : batches) {
            log.write(batch);
            log.sync();
        }
    }

    @Override
    List<String> takeFromHeadrace(LocalServer server) throws IOException {
        return server.values("copy");
    }

    @Override
    List<String> take() throws IOException {
        return written.lines();
    }
}
