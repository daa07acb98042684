package io.headrace.compare;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.headrace.bench.Dialogue;
import io.headrace.bench.WireProtocol;
import io.headrace.bench.Workload;
import io.netty.buffer.ByteBuf;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * HTTP requests for one stream that are made ahead, so that varied records cost the generator nothing during a run. They
 * are handed out in order, and from the first again after the last. For one thread at a time.
 */
final class Posts {
    static final String JSON = "application/json";
    static final String TEXT = "text/plain";

    /** The headers that Python's {@code requests} sends when it is given none. */
    private static final String HEAD = String.join(
            "\r\n",
            "POST /v1/records/%s HTTP/1.1",
            "Host: localhost:8420",
            "User-Agent: python-requests/2.32.3",
            "Accept-Encoding: gzip, deflate",
            "Accept: */*",
            "Connection: keep-alive",
            "Content-Length: %d",
            "Content-Type: %s",
            "\r\n");

    @SuppressWarnings("ArrayRecordComponent") // Posts are never compared.
    private record Post(byte[] request, BodyDigest records) {}

    final String stream;
    final Workload shape;
    private final List<Post> all = new ArrayList<>();
    private BodyDigest sent = new BodyDigest();
    private int next;

    /** Each request holds {@code shape.batch()} of the bodies, one on a line. The last may hold fewer. */
    Posts(String stream, String contentType, Workload shape, List<byte[]> bodies) {
        this.stream = stream;
        this.shape = shape;
        for (int first = 0; first < bodies.size(); first += shape.batch()) {
            List<byte[]> batch = bodies.subList(first, Math.min(bodies.size(), first + shape.batch()));
            int length = batch.stream().mapToInt(body -> body.length + 1).sum() - 1;
            ByteArrayOutputStream request = new ByteArrayOutputStream();
            request.writeBytes(HEAD.formatted(stream, length, contentType).getBytes(US_ASCII));
            for (int i = 0; i < batch.size(); i++) {
                if (i > 0) {
                    request.write('\n');
                }
                request.writeBytes(batch.get(i));
            }
            all.add(new Post(request.toByteArray(), BodyDigest.of(batch)));
        }
    }

    static Posts orders(String stream, Workload shape, long totalBytes) {
        return new Posts(stream, JSON, shape, Bodies.orders(totalBytes, shape.batch()));
    }

    int size() {
        return all.size();
    }

    /** The records that have been handed out since the last call. */
    BodyDigest takeSent() {
        BodyDigest taken = sent;
        sent = new BodyDigest();
        return taken;
    }

    Dialogue dialogue(int connection) {
        Dialogue answers = WireProtocol.HTTP.dialogue(stream, shape, connection);
        return new Dialogue() {
            @Override
            public byte[] request(long first) {
                Post post = all.get(next);
                next = (next + 1) % all.size();
                sent.addAll(post.records());
                return post.request();
            }

            @Override
            public long acknowledged(ByteBuf in) throws IOException {
                return answers.acknowledged(in);
            }
        };
    }
}
