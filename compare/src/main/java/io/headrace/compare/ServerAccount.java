package io.headrace.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** Runs a database server's programs as this user, or as {@code nobody} in place of root, whom the servers refuse. */
final class ServerAccount {
    private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");

    private ServerAccount() {}

    /** Makes a folder for one server, below a folder that the comparison owns. */
    static Path newFolder(Path parent, String prefix) throws IOException {
        Path folder = Files.createTempDirectory(parent, prefix);
        if (IS_ROOT) {
            InstalledPrograms.require("setpriv", "util-linux");
            Files.setPosixFilePermissions(parent, PosixFilePermissions.fromString("rwx--x--x"));
            Files.setOwner(
                    folder,
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
            try {
                start(folder, Path.of("test"), List.of("-w", folder.toString())).awaitEnd();
            } catch (IOException e) {
                throw new IOException(
                        "The database servers run as the user nobody, who cannot reach %s. Give --dir a folder that every user may enter."
                                .formatted(parent),
                        e);
            }
        }
        return folder;
    }

    static ServerProcess start(Path folder, Path program, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>();
        if (IS_ROOT) {
            command.addAll(List.of("setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups"));
        }
        command.add(program.toString());
        command.addAll(arguments);
        return new ServerProcess(folder, command);
    }
}
