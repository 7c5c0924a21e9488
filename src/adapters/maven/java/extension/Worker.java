package assay.maven;

import assay.json.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs one batch of classes. They are one test plan in one JVM, as in a plain run, so what JUnit
 * sets up for the whole run is set up once. After a crash a new JVM takes over what is left.
 */
final class Worker {
  private static final Pattern EXIT_CODE = Pattern.compile("Process Exit Code: (\\d+)");

  final Execution execution;
  final Link link;
  final Message shard;
  final boolean retry;
  /** Under fail-fast, a test has failed. */
  boolean stopping;

  private final long number;
  private final List<Attempt> attempts = new ArrayList<>();
  private final List<Message> finished = new ArrayList<>();

  Worker(Execution execution, Message taken) {
    this.execution = execution;
    link = execution.link;
    number = taken.number("worker");
    retry = taken.flag("retry");
    shard = taken.objects("shards").get(0);
    for (Message task : taken.objects("tasks")) {
      Unit unit = execution.units.get((int) task.number("unit"));
      attempts.add(new Attempt(this, unit, task.flag("replay")));
    }
  }

  Message message(String type) {
    return Message.of(type).with("worker", number);
  }

  void error(String text, String output) {
    link.send(Message.of("error").with("message", text).with("output", output));
  }

  /** Sends a `done`. For reuse that waits for the JVM's end, up to which a unit gains inputs. */
  void finish(Message done) {
    if (execution.reuse == null) {
      link.send(done);
    } else {
      finished.add(done);
    }
  }

  void run() throws Exception {
    Message exit = message("exit").with("code", 0);
    while (!attempts.isEmpty() && !stopping && exit.number("code") == 0) {
      List<Attempt> batch =
          attempts.subList(0, execution.settings.reusesForks ? attempts.size() : 1);
      runJvm(new ArrayList<>(batch), exit);
      attempts.removeIf(attempt -> attempt.done);
    }
    for (Attempt cutShort : attempts) cutShort.store();
    link.call(exit);
  }

  /** Gives `exit` a code if the JVM failed in a way that another could not get past. */
  private void runJvm(List<Attempt> batch, Message exit) throws Exception {
    Transcript transcript = new Transcript(this, batch);
    Fork fork = new Fork(this, batch);
    fork.run(transcript);
    if (fork.timedOut) {
      error("There was a timeout in the fork: forkedProcessTimeoutInSeconds ran out", null);
      execution.reports.breakOff("timedOut", true);
    }
    boolean cut = fork.broken != null || fork.timedOut;
    if (cut && !((stopping || transcript.leaves) && transcript.isBetweenTests())) {
      String text = fork.timedOut ? "" : String.valueOf(fork.broken.getMessage());
      Matcher found = EXIT_CODE.matcher(text);
      int code = found.find() ? Integer.parseInt(found.group(1)) : 1;
      if (!transcript.chargeCrash(code, text)) {
        exit.with("code", Math.max(code, 1)).with("output", text);
        execution.reports.breakOff("broken", text);
      }
    }
    transcript.finish(cut);
    finished.forEach(link::send);
    finished.clear();
  }
}
