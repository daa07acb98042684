package io.headrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.record.HeaderMap;
import io.headrace.kit.record.HeaderMapWriter;
import org.agrona.concurrent.UnsafeBuffer;
import org.openjdk.jmh.annotations.Benchmark;

/** Eight HTTP attributes, per map. */
public class HeaderMapBenchmark extends Suite {
    private final HeaderMapWriter writer = new HeaderMapWriter();
    private final HeaderMap map = new HeaderMap().wrap(headers.bytes(), 0, headers.length());
    private final UnsafeBuffer lastName = new UnsafeBuffer("content-length".getBytes(UTF_8));

    @Benchmark
    public int encode() {
        return httpHeaders(writer).length();
    }

    @Benchmark
    public boolean findLast() {
        return map.find(lastName, 0, lastName.capacity());
    }
}
