import java.io.FileReader;
import weka.classifiers.Classifier;
import weka.classifiers.meta.AdaBoostM1;
import weka.classifiers.meta.LogitBoost;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** Prints the least build time after a warm-up, and the test accuracy. Arguments: TRAIN TEST ROUNDS [LogitBoost]. */
public class WekaTimer {
    public static void main(String[] args) throws Exception {
        Instances train = read(args[0]), test = read(args[1]);
        int rounds = Integer.parseInt(args[2]);
        Classifier model = args.length > 3 ? new LogitBoost() : new J48();
        model.buildClassifier(train);
        if (args.length > 3) {
            ((LogitBoost) model).setNumIterations(rounds);
        } else if (rounds > 1) {
            AdaBoostM1 booster = new AdaBoostM1();
            booster.setClassifier(new J48());
            booster.setNumIterations(rounds);
            model = booster;
        }
        double least = Double.MAX_VALUE;
        for (int turn = 0; turn < (rounds > 1 ? 1 : 3); turn++) {
            long start = System.nanoTime();
            model.buildClassifier(train);
            least = Math.min(least, (System.nanoTime() - start) / 1e9);
        }
        double right = 0;
        for (int row = 0; row < test.numInstances(); row++) {
            right += model.classifyInstance(test.instance(row)) == test.instance(row).classValue() ? 1 : 0;
        }
        System.out.println(least + " " + right / test.numInstances());
    }

    static Instances read(String path) throws Exception {
        Instances rows = new Instances(new FileReader(path));
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }
}
