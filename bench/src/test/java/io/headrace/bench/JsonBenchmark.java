package io.headrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.headrace.kit.json.JsonScanner;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;

/** Validation of a 500-record body, per record. */
public class JsonBenchmark extends Suite {
    private final byte[] body = (new String(json, UTF_8) + "\n").repeat(BATCH).getBytes(UTF_8);
    private final UnsafeBuffer offHeap =
            new UnsafeBuffer(ByteBuffer.allocateDirect(body.length).put(body));
    private final JsonScanner scanner = new JsonScanner(512);
    private final JsonFactory factory = new JsonFactory();

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public int scanner() {
        int at = 0;
        while (at < body.length) {
            at = scanner.scan(offHeap, at, body.length) + 1;
        }
        return at;
    }

    @Benchmark
    @OperationsPerInvocation(BATCH)
    public int jackson() throws IOException {
        int records = 0;
        try (JsonParser parser = factory.createParser(body)) {
            for (; parser.nextToken() != null; records++) {
                parser.skipChildren();
            }
        }
        return records;
    }
}
