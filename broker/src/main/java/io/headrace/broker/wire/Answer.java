package io.headrace.broker.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.ObjectSerializationCache;

/**
 * The bytes that answer a request.
 *
 * @param release gives back the memory behind the bytes, once they are written or will never be
 * @param isLast whether the connection ends after it
 */
record Answer(List<ByteBuf> pieces, Runnable release, boolean isLast) {
    static Answer of(ByteBuf bytes) {
        return new Answer(List.of(bytes), () -> {}, false);
    }

    static Answer of(int correlationId, ApiMessage body, short version) {
        ObjectSerializationCache cache = new ObjectSerializationCache();
        int taggedFields = ApiKeys.forId(body.apiKey())
                .responseHeaderVersion(version); // Header version 1 ends with their count, which is 0.
        int size = Integer.BYTES + taggedFields + body.size(cache, version);
        ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES + size)
                .putInt(size)
                .putInt(correlationId)
                .put(new byte[taggedFields]);
        body.write(new ByteBufferAccessor(bytes), cache, version);
        return of(Unpooled.wrappedBuffer(bytes.array()));
    }

    Answer asLast(boolean last) {
        return new Answer(pieces, release, last);
    }
}
