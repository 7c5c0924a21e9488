#!/usr/bin/env bash
# A node provider for EC2 Auto Scaling groups that are named as the node groups are:
#
#   provider: {command: [./ec2-auto-scaling.sh]}
#
# It needs the AWS CLI, with the rights DescribeAutoScalingGroups, DescribeAutoScalingInstances,
# SetDesiredCapacity and TerminateInstanceInAutoScalingGroup. Each group must protect new instances
# from scale-in, or AWS would choose which to end. Its nodes must register with the label
# autoscaling.k8s.io/nodegroup.
set -euo pipefail
action=$1 group=$2
shift 2

case $action in
  size)
    aws autoscaling describe-auto-scaling-groups --auto-scaling-group-names "$group" \
      --query 'AutoScalingGroups[0].DesiredCapacity' --output text
    ;;
  resize)
    aws autoscaling set-desired-capacity --auto-scaling-group-name "$group" --desired-capacity "$1"
    ;;
  remove)
    # Each is a provider id, such as aws:///eu-west-1a/i-0123456789abcdef0.
    for instance in "${@##*/}"; do
      state=$(aws autoscaling describe-auto-scaling-instances --instance-ids "$instance" \
        --query 'AutoScalingInstances[0].LifecycleState' --output text)
      # Assay may ask twice, and the size must fall only once.
      [[ $state == None || $state == Terminat* ]] ||
        aws autoscaling terminate-instance-in-auto-scaling-group --instance-id "$instance" \
          --should-decrement-desired-capacity >/dev/null
    done
    ;;
  *)
    echo "expected size, resize or remove, not '$action'" >&2
    exit 2
    ;;
esac
