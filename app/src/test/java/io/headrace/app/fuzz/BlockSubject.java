package io.headrace.app.fuzz;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.core.block.Block;
import io.headrace.core.block.BlockCursor;
import io.headrace.core.block.BlockWriter;
import io.headrace.core.block.Commit;
import io.headrace.core.block.CommitBuilder;
import io.headrace.core.block.IdempotencyKey;
import io.headrace.core.journal.JournalBound;
import io.headrace.core.memory.BufferPool;
import io.headrace.core.replay.Replay;
import io.headrace.core.replay.ReplayQuery;
import io.headrace.core.sequencer.Ledger;
import io.headrace.engine.ErrorCode;
import io.headrace.engine.HeadraceException;
import io.headrace.engine.Limits;
import io.headrace.engine.record.PayloadKind;
import io.headrace.kit.config.Settings;
import io.headrace.kit.expression.Scope;
import io.headrace.kit.record.HeaderMapWriter;
import io.headrace.rig.Project;
import io.headrace.storage.FolderReader;
import io.headrace.storage.Verification;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;

/** Reads the input as a segment. Its blocks' places and checksums are mended first, or no change would get past them. */
final class BlockSubject implements Subject {
    private final Path folder = Subject.scratch();

    @Override
    public List<byte[]> seeds() throws IOException {
        ByteArrayOutputStream segment = new ByteArrayOutputStream();
        BlockWriter blocks = new BlockWriter(
                block -> {
                    Channels.newChannel(segment).write(block.seal(0));
                    segment.write(new byte[-segment.size() & 3]);
                },
                1,
                7);
        for (PayloadKind kind : PayloadKind.values()) {
            CommitBuilder commit = new CommitBuilder(new BufferPool(1 << 20));
            commit.beginBatch("s", "http", new HeaderMapWriter().put("path", "/p"));
            commit.add(kind, new UnsafeBuffer("{\"a\":\n\"b\"}".getBytes(UTF_8)), 0, 10);
            commit.add(
                    kind,
                    new HeaderMapWriter().put("_.errorCode", "X").map(),
                    new UnsafeBuffer("1".getBytes(UTF_8)),
                    0,
                    1);
            commit.key(new IdempotencyKey(1, kind.code(), 3));
            commit.position("producer/s/p", new byte[8]);
            blocks.add(new Commit().wrap(commit.finish(), 0), 1_798_191_000_000_000L);
            blocks.flush();
            blocks.markDurable();
        }
        return List.of(segment.toByteArray());
    }

    @Override
    public void accept(byte[] input) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(input.clone()).order(LITTLE_ENDIAN);
        for (int at = (input.length - Block.HEADER_BYTES) & ~3; at >= 0; at -= 4) {
            Block block = new Block(bytes).at(at);
            if (bytes.getInt(at) == Block.MAGIC
                    && block.length() >= Block.HEADER_BYTES
                    && block.length() <= input.length - at) {
                block.seal((1L << 32) + at);
            }
        }
        Path segment =
                Files.createDirectories(folder.resolve("journal/000000001-0000000000000000001-0000000000000000"));
        Files.write(segment.resolve("19700101F.cq4"), bytes.array());
        Files.writeString(folder.resolve("identity"), "headrace-journal 1\nid fuzz\n");
        try {
            FolderReader journal = FolderReader.open(folder);
            Verification.of(journal);
            try (BlockCursor blocks = journal.openAt(JournalBound.START)) {
                new Ledger(Settings.defaults(Limits.class)).catchUp(blocks);
            }
            try (Replay replay = new Replay(
                    journal,
                    ReplayQuery.parse(Map.of(), "", Instant.EPOCH, Scope.REMOTE),
                    null,
                    OutputStream.nullOutputStream())) {
                replay.run(() -> true);
            }
        } catch (HeadraceException refusal) {
            assertThat(refusal.code()).isIn(ErrorCode.JOURNAL_DAMAGED, ErrorCode.FORMAT_TOO_NEW);
        }
    }

    @Override
    public void close() throws IOException {
        Project.delete(folder);
    }
}
