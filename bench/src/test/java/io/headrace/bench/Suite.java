package io.headrace.bench;

import io.headrace.core.block.CommitBuilder;
import io.headrace.engine.record.PayloadKind;
import io.headrace.kit.record.HeaderMapWriter;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.UnsafeBuffer;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** The settings and the record that all JMH suites share. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(1)
public abstract class Suite {
    static final int BATCH = 500;

    final byte[] json = new Workload(1, 1, 250).record(0);
    final UnsafeBuffer record =
            new UnsafeBuffer(ByteBuffer.allocateDirect(json.length).put(json));
    final HeaderMapWriter headers = httpHeaders(new HeaderMapWriter());

    static HeaderMapWriter httpHeaders(HeaderMapWriter writer) {
        return writer.clear()
                .put("method", "POST")
                .put("path", "/v1/records/orders")
                .put("queryString", "")
                .put("remoteHost", "127.0.0.1")
                .put("host", "localhost:8420")
                .put("user-agent", "curl/8.5.0")
                .put("content-type", "application/json")
                .put("content-length", "250");
    }

    final CommitBuilder fill(CommitBuilder commit, int records) {
        commit.beginBatch("orders", "http", headers);
        for (int i = 0; i < records; i++) {
            commit.add(PayloadKind.JSON, record, 0, json.length);
        }
        return commit;
    }
}
