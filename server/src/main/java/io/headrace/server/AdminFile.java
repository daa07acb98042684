package io.headrace.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.config.Secret;
import io.headrace.engine.io.Disk;
import io.headrace.ingest.access.Pem;
import io.headrace.kit.config.Address;
import io.headrace.storage.FolderReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;

/**
 * How commands on this machine reach a running server. It lies in the data folder, whose owner can read every record
 * anyway, and means nothing once that server has stopped.
 *
 * @param token an admin token that lasts for this run
 * @param certificates the one that admin shows, if it speaks TLS
 */
public record AdminFile(Address address, Secret token, List<X509Certificate> certificates) {
    private static final String NAME = "admin";

    /** The file of the server that is running on this data folder, if one is. */
    public static Optional<AdminFile> read(Path data) throws IOException {
        Path file = data.resolve(NAME);
        List<String> lines = FolderReader.isServed(data) && Files.exists(file) ? Files.readAllLines(file) : List.of();
        return lines.size() < 2
                ? Optional.empty()
                : Optional.of(new AdminFile(
                        Address.parse(lines.get(0)),
                        Secret.parse(lines.get(1)),
                        lines.size() > 2 ? Pem.certificates(file) : List.of()));
    }

    void write(Path data) throws IOException {
        StringBuilder text = new StringBuilder(address + "\n" + token.reveal() + "\n");
        certificates.forEach(certificate -> text.append(Pem.text(certificate)));
        Disk disk = new Disk();
        disk.replace(
                data.resolve(NAME),
                file -> disk.write(file, UTF_8.encode(text.toString()), 0),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    }

    static void delete(Path data) throws IOException {
        Files.deleteIfExists(data.resolve(NAME));
    }
}
