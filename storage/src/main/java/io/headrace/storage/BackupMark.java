package io.headrace.storage;

import io.headrace.engine.io.Disk;
import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;

/**
 * Marks a folder as a copy of a journal, and says how much of it is whole. It is stored as JSON.
 *
 * @param mark the end of the last copy that finished, or {@link DurableMark#NOTHING}
 * @param soundSeq how far it has been read back without damage
 */
record BackupMark(String journal, DurableMark mark, long soundSeq) {
    static @Nullable BackupMark read(DataFolder data) throws IOException {
        if (!Files.isRegularFile(data.backupMark())) {
            return null;
        }
        StoredDocument stored =
                StoredDocument.decode(data.backupMark().toString(), Files.readAllBytes(data.backupMark()));
        return new BackupMark(
                stored.text("journal"),
                new DurableMark(stored.whole("seq"), stored.whole("place")),
                stored.whole("soundSeq"));
    }

    boolean isFinished() {
        return mark.place() > 0;
    }

    void write(DataFolder data, Disk disk) throws IOException {
        byte[] bytes = StoredDocument.encode(
                Documents.object("journal", journal, "seq", mark.seq(), "place", mark.place(), "soundSeq", soundSeq));
        disk.replace(data.backupMark(), file -> disk.write(file, ByteBuffer.wrap(bytes), 0), OwnerOnly.FILE);
    }
}
