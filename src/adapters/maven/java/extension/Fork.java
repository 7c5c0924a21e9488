package assay.maven;

import assay.json.Json;
import assay.json.Message;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** One JVM that Surefire starts, and the named pipes on which it reports. */
final class Fork {
  /** Follows the JVM's last line, which a crash may have cut short. */
  private static final String END = "\0";
  private static final AtomicInteger COUNT = new AtomicInteger();

  /** What Surefire threw, if the JVM did not end in good order. */
  Exception broken;
  boolean timedOut;

  private final Worker worker;
  private final Execution execution;
  private final List<Attempt> batch;
  private final String prefix;
  private final File events;
  private final File replies;
  private final File coverage;
  /** What the watcher saw covered outside the units. */
  private final List<String> sharedHits = new ArrayList<>();
  private boolean watched;

  Fork(Worker worker, List<Attempt> batch) {
    this.worker = worker;
    this.batch = batch;
    execution = worker.execution;
    prefix = worker.link.start.text("scratch") + "/jvm-" + COUNT.incrementAndGet();
    events = new File(prefix + ".events");
    replies = new File(prefix + ".replies");
    coverage = new File(prefix + ".exec");
  }

  void run(Transcript transcript) throws Exception {
    Process maker = new ProcessBuilder("mkfifo", events.getPath(), replies.getPath()).start();
    Surefire.Starter starter = prepare();
    if (maker.waitFor() != 0)
      throw new IOException("mkfifo cannot make " + events);
    Products products = new Products(execution);
    // A pipe that is open for both reading and writing never waits for its other end.
    try (RandomAccessFile eventsEnd = new RandomAccessFile(events, "rw");
        RandomAccessFile repliesEnd = new RandomAccessFile(replies, "rw")) {
      Thread reader = new Thread(() -> read(transcript, starter, repliesEnd), "assay-events");
      reader.start();
      try {
        timedOut = Reflection.call(starter.run(), "isTimeout");
      } catch (Exception thrown) {
        if (thrown instanceof RuntimeException)
          throw thrown;
        broken = thrown;
      } finally {
        eventsEnd.write((END + "\n").getBytes(StandardCharsets.UTF_8));
        reader.join();
      }
    }
    execution.coverage.collect(coverage, watched);
    for (Attempt attempt : batch) attempt.storeHits(sharedHits);
    products.store();
    events.delete();
    replies.delete();
  }

  private Surefire.Starter prepare() throws IOException, ReflectiveOperationException {
    List<String> classes = new ArrayList<>();
    List<String> settled = new ArrayList<>();
    Message casesRun = new Message();
    List<Message> units = new ArrayList<>();
    for (Attempt attempt : batch) {
      units.add(
          new Message().with("unit", attempt.unit.number).with("classes", attempt.unit.classes));
      classes.addAll(attempt.unit.classes);
      settled.addAll(attempt.settled);
      casesRun.putAll(attempt.casesRun);
    }
    Message job = new Message()
                      .with("events", events.getPath())
                      .with("replies", replies.getPath())
                      .with("trims", Reflection.get(execution.surefire.mojo, "trimStackTrace"))
                      .with("covers", execution.coverage.isOn())
                      .with("timeoutMs", worker.link.start.get("testTimeoutMs"))
                      .with("settled", settled)
                      .with("casesRun", casesRun);
    synchronized (execution.surefire) {
      String options = execution.coverage.writingTo(coverage);
      watched = execution.reuse != null && execution.reuse.watches();
      if (watched) {
        options = execution.reuse.withWatcher(options, new File(prefix + ".plan"));
        job.with("watched", units);
      }
      execution.settings.applyToOneJvm(options);
      execution.settings.applyEnvironment(
          worker.link.start.object("env"), worker.shard.object("env"));
      return execution.surefire.newStarter(classes, Json.text(job));
    }
  }

  private void hearWatcher(Message event) {
    watched &= !event.flag("plain");
    if (event.flag("lost"))
      Reuse.forbid("ran in a JVM whose classes could not all be watched");
    if (!event.containsKey("unit"))
      sharedHits.addAll(event.texts("hits"));
    for (Attempt attempt : batch) {
      if (event.containsKey("unit") && attempt.unit.number == event.number("unit"))
        attempt.hits.addAll(event.texts("hits"));
    }
  }

  private void read(Transcript transcript, Surefire.Starter starter, RandomAccessFile answers) {
    try (BufferedReader lines = new BufferedReader(
             new InputStreamReader(new FileInputStream(events), StandardCharsets.UTF_8))) {
      for (String line = lines.readLine(); !line.endsWith(END); line = lines.readLine()) {
        Message event = Json.parse(line);
        if (event.text("type").equals("mayGoOn")) {
          worker.link.call(Message.of("flush"));
          answers.write(worker.stopping ? 'n' : 'y');
          continue;
        }
        if (event.text("type").equals("covered")) {
          hearWatcher(event);
          continue;
        }
        if (event.text("type").equals("plan"))
          starter.startClock();
        transcript.hear(event);
      }
    } catch (IOException | RuntimeException | Error fault) {
      worker.link.fail(fault);
    }
  }
}
