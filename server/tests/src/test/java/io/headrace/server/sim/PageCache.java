package io.headrace.server.sim;

import io.headrace.rig.Project;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.agrona.CloseHelper;

/**
 * Knows what of a real folder tree has been synced, and so can make what a power cut might leave: that, with any
 * choice of the pages and folder entries that have changed since.
 */
final class PageCache implements AutoCloseable {
    private static final int PAGE = 4096;
    private static final int PIECE = 16 * PAGE;

    /** A file or folder. It is held open, so that it outlives its name and no other takes its number. */
    private static final class Node {
        FileChannel handle;
        boolean isFolder;
        byte[] synced = {};
        Map<String, Node> syncedEntries = Map.of();
        Map<String, Node> entries = Map.of();

        /** Pages whose sync failed. Linux calls them clean, so they reach the disk only if they are written again. */
        final Map<Integer, byte[]> dropped = new HashMap<>();
    }

    private final Map<Object, Node> nodes = new HashMap<>();
    private final Path root;

    /** What is there already counts as synced. */
    PageCache(Path root) throws IOException {
        this.root = root;
        walk(root);
        for (Node node : nodes.values()) {
            node.syncedEntries = node.entries;
            node.synced = node.isFolder ? node.synced : content(node);
        }
    }

    void onWrite(Path path, long offset, int length) throws IOException {
        node(path).dropped.keySet().removeIf(page -> page >= offset / PAGE && page <= (offset + length - 1) / PAGE);
    }

    void sync(Path path) throws IOException {
        Node node = node(path);
        node.synced = blend(node, content(node), false, () -> true);
    }

    void failSync(Path path) throws IOException {
        Node node = node(path);
        byte[] now = content(node);
        for (int page = 0; page * PAGE < now.length; page++) {
            if (!Arrays.equals(page(now, page), page(node.synced, page))) {
                node.dropped.put(page, page(now, page));
            }
        }
    }

    void syncFolder(Path folder) throws IOException {
        node(folder).syncedEntries = list(folder);
    }

    void cutPower(Path image, Random random) throws IOException {
        nodes.values().forEach(node -> node.entries = Map.of());
        copy(walk(root), image, random);
    }

    @Override
    public void close() {
        nodes.values().forEach(node -> CloseHelper.close(node.handle));
    }

    private void copy(Node node, Path to, Random random) throws IOException {
        if (!node.isFolder) {
            Random pages = new Random(random.nextLong());
            double share = pages.nextInt(4) / 3.0;
            Files.write(to, blend(node, content(node), pages.nextInt(4) == 0, () -> pages.nextDouble() < share));
            return;
        }
        Files.createDirectory(to);
        Set<String> names = new TreeSet<>(node.entries.keySet());
        names.addAll(node.syncedEntries.keySet());
        // A rename changes two names and lands whole, so the choice goes by the file.
        Map<Node, Boolean> landed = new HashMap<>();
        for (String name : names) {
            Node now = node.entries.get(name);
            Node old = node.syncedEntries.get(name);
            Node chosen = landed.computeIfAbsent(now != null ? now : old, unused -> random.nextBoolean()) ? now : old;
            if (chosen != null) {
                copy(chosen, to.resolve(name), random);
            }
        }
    }

    private static byte[] blend(Node node, byte[] now, boolean keepsOldLength, BooleanSupplier lands) {
        byte[] bytes = Arrays.copyOf(node.synced, keepsOldLength ? node.synced.length : now.length);
        for (int page = 0; page * PAGE < Math.min(bytes.length, now.length); page++) {
            byte[] dropped = node.dropped.get(page);
            if (lands.getAsBoolean() && (dropped == null || !Arrays.equals(dropped, page(now, page)))) {
                int at = page * PAGE;
                System.arraycopy(now, at, bytes, at, Math.min(PAGE, Math.min(bytes.length, now.length) - at));
            }
        }
        return bytes;
    }

    private static byte[] page(byte[] bytes, int page) {
        return page * PAGE >= bytes.length ? new byte[PAGE] : Arrays.copyOfRange(bytes, page * PAGE, (page + 1) * PAGE);
    }

    /** An open segment ends in a long hole, which is left out. */
    private static byte[] content(Node node) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ByteBuffer piece = ByteBuffer.allocate(PIECE);
        boolean isSparse = node.handle.size() > 16 << 20;
        byte[] zeros = isSparse ? new byte[PIECE] : null;
        while (node.handle.read(piece.clear(), bytes.size()) > 0) {
            bytes.write(piece.array(), 0, piece.position());
            if (isSparse && Arrays.equals(piece.array(), zeros)) {
                break;
            }
        }
        return bytes.toByteArray();
    }

    private Node walk(Path folder) throws IOException {
        Node node = node(folder);
        node.entries = list(folder);
        for (Map.Entry<String, Node> entry : node.entries.entrySet()) {
            if (entry.getValue().isFolder) {
                walk(folder.resolve(entry.getKey()));
            }
        }
        return node;
    }

    private Map<String, Node> list(Path folder) throws IOException {
        Map<String, Node> entries = new HashMap<>();
        for (Path path : Project.list(folder)) {
            if (!path.endsWith("lock")) {
                entries.put(path.getFileName().toString(), node(path));
            }
        }
        return entries;
    }

    private Node node(Path path) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
        Node node = nodes.get(attributes.fileKey());
        if (node == null) {
            node = new Node();
            node.handle = FileChannel.open(path, StandardOpenOption.READ);
            node.isFolder = attributes.isDirectory();
            nodes.put(attributes.fileKey(), node);
        }
        return node;
    }
}
