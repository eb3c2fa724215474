import java.io.FileReader;
import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.classifiers.meta.AdaBoostM1;
import weka.classifiers.trees.J48;
import weka.core.Instances;
import weka.core.Version;

/** Prints J48's and boosted J48's answers as a line of JSON for each pair of arguments: TRAIN TEST. */
public class WekaAnswers {
    /** Opens up the rounds, which AdaBoostM1 keeps protected. */
    static class Booster extends AdaBoostM1 {
        double[] voteWeights() {
            return Arrays.copyOf(m_Betas, m_NumIterationsPerformed);
        }

        int[] treeSizes() {
            return Arrays.stream(m_Classifiers, 0, m_NumIterationsPerformed)
                .mapToInt(tree -> (int) ((J48) tree).measureTreeSize()).toArray();
        }
    }

    public static void main(String[] files) throws Exception {
        for (int index = 0; index < files.length; index += 2) {
            Instances train = read(files[index]), test = read(files[index + 1]);
            J48 tree = new J48();
            tree.buildClassifier(train);
            Booster booster = new Booster();
            booster.setClassifier(new J48());
            booster.buildClassifier(train);
            System.out.printf(
                "{\"weka\": \"%s\", \"leaves\": %d, \"size\": %d, \"predictions\": \"%s\", "
                    + "\"tree_sizes\": %s, \"vote_weights\": %s, \"boosted_predictions\": \"%s\"}%n",
                Version.VERSION, (int) tree.measureNumLeaves(), (int) tree.measureTreeSize(),
                predictions(tree, test), Arrays.toString(booster.treeSizes()),
                Arrays.toString(booster.voteWeights()), predictions(booster, test));
        }
    }

    /** A digit for each row: the index of its predicted class. */
    static String predictions(Classifier model, Instances rows) throws Exception {
        StringBuilder digits = new StringBuilder();
        for (int row = 0; row < rows.numInstances(); row++) {
            digits.append((int) model.classifyInstance(rows.instance(row)));
        }
        return digits.toString();
    }

    static Instances read(String path) throws Exception {
        Instances rows = new Instances(new FileReader(path));
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }
}
